"""The host's commands for the database, as real processes."""

from tests.fakes.process import Host
from tests.fakes.world import ANA, World, dm


async def test_a_host_backs_up_loses_the_file_restores_encrypts_and_moves(tmp_path, cluster):
    async with Host(tmp_path) as host:
        async with World(host.home) as world:
            await world.command(ANA, "/remember the hive code is marigold", dm(ANA))
            assert "Backed up to" in (await host.run("backup", "nightly.db")).out

        (host.home / "wellkept.db").write_bytes(b"ruined" * 1000)
        refused = await host.run("database", "check")
        assert (refused.status, "damaged" in refused.err) == (1, True)
        assert "Restored" in (await host.run("restore", "nightly.db")).out

        host.env["WELLKEPT_DATABASE__KEY"] = "a passphrase"
        assert "Encrypted" in (await host.run("database", "encrypt")).out
        assert b"marigold" not in (host.home / "wellkept.db").read_bytes()

        with cluster.database(migrated=False) as url:
            moved = await host.run("database", "to-postgres", env={"WELLKEPT_DATABASE__URL": url})
            assert "verified" in moved.out, str(moved)
            async with World(host.home, database={"url": url}) as world:
                assert "marigold" in await world.command(ANA, "/memory show", dm(ANA))
