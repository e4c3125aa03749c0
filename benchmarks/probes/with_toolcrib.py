import tempfile
import time

from measuring import CALLS, NOWHERE, cpu_per_call, main, peak_megabytes

from toolcrib import AsyncToolcrib, Toolcrib


async def call(description, url, method, secret=None):
    slug = "SHOP_GET_ORDER" if method == "GET" else "SHOP_CREATE_ORDER"
    with tempfile.TemporaryDirectory() as folder:  # a workspace, so that the log goes to disk
        async with AsyncToolcrib(folder) as crib:
            if secret:
                await crib.set_secret(secret, "a-key-for-the-shop", header="X-Key")
            await crib.import_openapi(description, name="shop", base_url=url, secret=secret)

            async def once():
                result = await crib.execute(slug, CALLS[method])
                assert result.data["id"] == 7 and result.log_id

            await cpu_per_call(once)


async def call_among(folder):
    async with AsyncToolcrib(folder) as crib:

        async def once():
            assert (await crib.execute("SHOP_GET_ORDER", CALLS["GET"])).data["id"] == 7

        await cpu_per_call(once)


def load(description, warm_up):
    with Toolcrib() as crib:
        crib.import_openapi(warm_up, name="api", base_url=NOWHERE)
        crib.list_tools()
    start = time.process_time()
    with Toolcrib() as crib:
        crib.import_openapi(description, name="api", base_url=NOWHERE)
        count = len(crib.list_tools(toolkit="api"))
        return {"seconds": time.process_time() - start, "tools": count, "megabytes": peak_megabytes()}


def workspace(folder, warm_up, step):
    def run(path):
        with Toolcrib(path) as crib:
            if step == "sync":
                crib.sync()
            return len(crib.list_tools(toolkit="shop"))

    run(warm_up)
    start = time.process_time()
    count = run(folder)
    return {"seconds": time.process_time() - start, "tools": count}


main(globals())
