"""The database. Everything here blocks: async callers use `asyncio.to_thread`."""
