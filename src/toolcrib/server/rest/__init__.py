"""The REST API. Each module has a `router`; to add one, name it in `door.ROUTERS`."""
