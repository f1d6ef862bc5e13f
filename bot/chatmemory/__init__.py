"""The chatmemory protocol, implemented on Wellkept's store."""
