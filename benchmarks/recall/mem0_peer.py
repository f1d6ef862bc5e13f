"""mem0, driven by JSON lines. Runs in mem0's own environment, and imports nothing of Wellkept's.

The embedder is MiniLM on ONNX Runtime, which is quicker than mem0's own PyTorch route.
"""

import json
import os
import sys
import time
from pathlib import Path


class MiniLM:
    """all-MiniLM-L6-v2 on one thread, in the shape of a mem0 embedder."""

    def __init__(self):
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        repository = "Xenova/all-MiniLM-L6-v2"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = hf_hub_download(repository, "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
        self.tokenizer.no_padding()

    def embed(self, text, _memory_action=None):
        ids = self.tokenizer.encode(text).ids
        inputs = {
            "input_ids": [ids],
            "attention_mask": [[1] * len(ids)],
            "token_type_ids": [[0] * len(ids)],
        }
        vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        return (vector / (vector @ vector) ** 0.5).tolist()


def open_memory(folder):
    """Open mem0 on embedded Qdrant, with telemetry off and its model client at loopback."""
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder), OPENBLAS_NUM_THREADS="1")
    from mem0 import Memory

    unused = {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"}
    store = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "llm": {"provider": "openai", "config": unused},
            "embedder": {"provider": "openai", "config": unused},
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": str(folder / "history.db"),
        }
    )
    memory.embedding_model = MiniLM()
    return memory


def answer(memory, request):
    """Store the `texts` that an earlier run did not, or time one search for `query`."""
    filters = {"user_id": "benchmark"}
    if "texts" in request:
        stored = memory.vector_store.col_info().points_count
        for row, text in list(enumerate(request["texts"]))[stored:]:
            memory.add(text, **filters, infer=False, metadata={"row": row})
        return {}
    start = time.perf_counter()
    found = memory.search(request["query"], filters=filters, top_k=request["limit"])
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "rows": [hit["metadata"]["row"] for hit in found["results"]]}


if __name__ == "__main__":
    opened = open_memory(Path(sys.argv[1]))
    for line in sys.stdin:
        print(json.dumps(answer(opened, json.loads(line))), flush=True)
    opened.vector_store.client.close()
