from tests.faults.limits.trials import A_BYTE, change_settings, file, megabytes, trial
from tests.grocery.records import as_lines, hit, small_store
from tests.grocery.stand_in import standing_in


def counting_to(last):
    return f"WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {last})"


async def in_store(call, operation, **arguments):
    await call("grocery", "load_store", storeNumber="74", file=file(as_lines(small_store())))
    return await call("grocery", operation, storeNumber="74", **arguments)


@trial("A query's SQL")
async def long_sql(call, characters):
    await in_store(call, "query", sql="SELECT 1 --".ljust(characters, "-"))


@trial("A query's rows")
async def many_rows(call, rows):
    return not (await in_store(call, "query", sql=f"{counting_to(rows)} SELECT n FROM up"))["truncated"]


@trial("A query's result")
async def long_result(call, characters):
    # The column's name, the first row and the punctuation take 14.
    sql = f"SELECT 1 AS a UNION ALL SELECT printf('%.*c', {characters - 14}, 'x')"
    return not (await in_store(call, "query", sql=sql))["truncated"]


@trial("One value in a query", step=A_BYTE)
async def large_value(call, size):
    await in_store(call, "query", sql=f"SELECT length(randomblob({megabytes(size)}))")


@trial("A query's memory", within="never")
async def large_sort(call, size):
    rows = "SELECT randomblob(100000) AS b FROM up ORDER BY b"
    await in_store(call, "query", sql=f"{counting_to(10 * size)} SELECT length(b) FROM ({rows} LIMIT -1)")


@trial("A query's time", within="never")
async def endless_query(call, seconds):
    change_settings(call, grocery_query_seconds=0.2)
    await in_store(call, "query", sql=f"{counting_to('1e99')} SELECT count(*) FROM up")


@trial("A list")
async def long_list(call, items):
    await in_store(call, "find_products", items=["milk"] * items)


@trial("A line of a list")
async def long_line(call, characters):
    await in_store(call, "find_products", items=[("milk, or cream and 1/2 (" * 30)[: characters - 1] + "s"])


@trial("A household's ingredients and usual products")
async def household(call, count):
    for start in range(0, count, 50):
        await call(
            "grocery", "set_household", ingredients=[f"e{n}" for n in range(count)][start : start + 50]
        )


@trial("A line of saved hits", step=A_BYTE, within="full")
async def long_record(call, size):
    line = as_lines([hit(1)]).strip().ljust(megabytes(size))
    await call("grocery", "load_store", storeNumber="74", file=file(line))


@trial("Levels of a product's category")
async def deep_category(call, levels):
    await call(
        "grocery",
        "load_store",
        storeNumber="74",
        file=file(as_lines([hit(1, path=" > ".join("a" * levels))])),
    )


@trial("A product's category")
async def long_category(call, characters):
    await call(
        "grocery", "load_store", storeNumber="74", file=file(as_lines([hit(1, path="a" * characters)]))
    )


@trial("Matches for an item")
async def matches(call, limit):
    await in_store(call, "find_products", items=["milk"], limit=limit)


@trial("Other stores to compare")
async def comparison(call, count):
    stores = [str(number) for number in range(1, count + 1)]
    for store in stores:
        await call("grocery", "load_store", storeNumber=store, file=file(as_lines(small_store(store))))
    await in_store(call, "find_products", items=["milk"], compareWith=stores)


@trial("Forced refreshes, except an admin's", within="full")
async def refreshes(call, count):
    call.user = call.stranger
    with standing_in() as wegmans:
        wegmans.stock(small_store())
        change_settings(call, wegmans_url=wegmans.url, algolia_url=wegmans.url)
        await call("grocery", "setStore", storeNumber="74")
        for _ in range(count):
            await call("grocery", "setStore", storeNumber="74", forceRefresh=True)
