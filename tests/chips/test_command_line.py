import json

from tests.chips.books import as_file, entry, world_info
from tests.fakes.process import Host

SERVER = "123456789012345678"


async def test_a_book_goes_in_and_out_by_the_command_line(tmp_path):
    async with Host(tmp_path) as host:
        book = world_info(entry("Café", ["pier"]), entry("Bell\a", [], ""))
        (host.folder / "Harbour.json").write_bytes(as_file(book))
        imported = await host.run("chips", "import", "Harbour.json", "--space", SERVER, "--global")
        assert imported.status == 0
        assert "1 chip added" in imported.out
        assert 'no content: "Bell"' in imported.out
        exported = await host.run("chips", "export", "--space", f"discord:{SERVER}")
        (chip,) = json.loads(exported.out)["chips"]
        assert (chip["name"], chip["book"], chip["is_global"]) == ("Café", "Harbour", True)
        misspelt = await host.run("chips", "import", "Harbour.json", "--space", "123")
        assert (misspelt.status, misspelt.out) == (1, "")
        assert f"I know: discord:{SERVER}" in misspelt.err
