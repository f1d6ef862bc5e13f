from scripts.generate import ROOT, generated_files


def test_the_generated_files_follow_the_code():
    stale = [
        str(path.relative_to(ROOT))
        for path, text in generated_files().items()
        if path.read_text(encoding="utf-8") != text
    ]
    assert not stale, "Run: make docs"
