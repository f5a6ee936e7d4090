"""The `query` tool and its guard."""

import sys

import anyio
import pytest

from steward.grocery.sql import sandbox
from steward.grocery.sql.guide import EXAMPLES
from steward.grocery.store.cache import Cache
from tests.grocery.records import hit, panel, small_store
from tests.support.assistant import in_process

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
ORIGINAL_COLUMNS = {
    "products": """product_id, name, brand, description, pack_size, image_url, ingredients, allergens,
        is_sold_by_weight, is_alcohol, upc, category_path, tags_filter, tags_popular, price_in_store,
        price_in_store_loyalty, price_delivery, price_delivery_loyalty, unit_price, aisle, shelf,
        is_available, is_sold_at_store, last_updated""",
    "servings": "product_id, serving_size, serving_size_unit, servings_per_container, household_measurement",
    "nutrition_facts": "product_id, nutrient, quantity, unit, percent_daily, category",
    "categories": "path, name, level, product_count",
    "tags": "name, type, product_count",
    "product_tags": "product_id, tag_name, tag_type",
    "product_categories": "product_id, category_path",
    "stores": """store_number, name, city, state, zip_code, street_address, latitude, longitude, phone_number,
        has_pickup, has_delivery, has_ecommerce, has_pharmacy, sells_alcohol, open_state, opening_date, zones,
        last_updated""",
}


async def rows(assistant, sql, **arguments):
    return (await assistant.call("query", sql=sql, **arguments))["rows"]


async def test_which_aisle_and_what_price(shopper, later):
    later(hours=2)
    result = await shopper.call(
        "query", sql="SELECT aisle, price_in_store FROM products WHERE name = 'Bananas';"
    )
    assert result.pop("fetchedAt").endswith("Z")
    assert result == {
        "columns": ["aisle", "price_in_store"],
        "rows": [["Produce", 0.21]],
        "row_count": 1,
        "truncated": False,
        "storeNumber": "74",
        "ageHours": 2.0,
        "refreshing": False,
        "warning": None,
    }


async def test_the_originals_columns_and_the_worked_queries_work(online, wegmans):
    sweet = panel(100, 0, 12, 12, "150")
    sweet["nutritions"][0]["general"].append({"name": "Total Sugars", "quantity": 9})
    yogurt = hit(20, "Yogurt", path="Dairy > Yogurt > Greek", nutrition=sweet, filterTags=["Gluten Free"])
    wegmans.stock([*small_store(), yogurt])
    async with in_process("grocery", online) as assistant:
        await assistant.call("setStore", storeNumber="74")
        guide = await assistant.read("grocery://schema")
        (tool,) = [tool for tool in (await assistant.client.list_tools()).tools if tool.name == "query"]
        for table, columns in ORIGINAL_COLUMNS.items():
            database = "stores" if table == "stores" else "products"
            assert await rows(assistant, f"SELECT {columns} FROM {table}", database=database)
            real = (await assistant.call("query", sql=f"SELECT * FROM {table}", database=database))["columns"]
            assert f"{table}({','.join(real)})" in tool.description
        for example in EXAMPLES:
            assert example.question in guide
            assert await rows(assistant, example.sql, database=example.database), example.question


async def test_what_reading_sql_can_do(shopper):
    for sql, expected in {
        "SELECT value FROM products, json_each(tags_filter) WHERE product_id = '5'": [["Vegan"]],
        "WITH n(i) AS (VALUES (1), (2)) SELECT sum(i) OVER (ORDER BY i) FROM n": [[1], [3]],
        "SELECT name FROM products_fts WHERE products_fts MATCH 'banana' ORDER BY rank": [["Bananas"]],
        "SELECT highlight(products_fts, 1, '[', ']') FROM products_fts('ginger')": [["[Ginger] Cookies"]],
        "/* a note */ SELECT 'DROP TABLE; é' -- DELETE": [["DROP TABLE; é"]],
        "SELECT x'00ff', 9e999, NULL": [["00ff", "inf", None]],
        "SELECT name FROM pragma_table_info('tags') LIMIT 1": [["name"]],
        "SELECT product_count FROM categories WHERE path = 'Dairy'": [[5]],
    }.items():
        assert await rows(shopper, sql) == expected


async def test_nothing_is_written_and_no_other_file_is_read(shopper, settings, load, tmp_path):
    other, copy = load(small_store("108"), "108").path, tmp_path / "copy.db"
    before = (catalogue := Cache(settings).catalogue("74")).path.read_bytes()
    for sql in [
        "DELETE FROM products",
        "WITH x AS (SELECT 1) DELETE FROM products",
        "WITH x AS (SELECT 1) UPDATE products SET name = '' RETURNING name",
        "INSERT INTO products_fts(products_fts) VALUES ('delete-all')",
        "UPDATE sqlite_master SET sql = ''",
        "CREATE TEMP TABLE t (x)",
        "DROP TABLE products",
        "BEGIN",
        f"ATTACH '{other}' AS other",
        f"-- SELECT\nATTACH '{settings.data_folder / 'steward.db'}' AS home",
        f"/* SELECT */ VACUUM INTO '{copy}'",
        "PRAGMA query_only = off",
        "PRAGMA hard_heap_limit = 0",
        "PRAGMA writable_schema = on",
        "SELECT * FROM pragma_database_list",
        "SELECT load_extension('x')",
    ]:
        assert (await shopper.refused("query", sql=sql)).startswith("FORBIDDEN"), sql
        assert await rows(shopper, "SELECT count(*) FROM products") == [[14]]
    assert catalogue.path.read_bytes() == before
    assert not copy.exists()


async def test_a_refusal_says_what_to_do(shopper):
    for sql, words in {
        "SELECT 1; DELETE FROM products": "VALIDATION_ERROR: That is several statements.",
        "-- nothing": "VALIDATION_ERROR: That SQL selects nothing.",
        "SELECT p.price FROM products p": "column: p.price. Nearest columns: products.price_in_store,",
        "SELECT asile FROM products": "Nearest columns: products.aisle",
        "SELECT * FROM product": "no such table: product. The tables are: products, servings",
        "SELECT * FROM stores": 'send database="stores"',
        "SELEC 1": 'near "SELEC": syntax error',
        "SELECT * FROM products_fts('2% milk')": "put double quotes around",
        "SELECT zeroblob(1000000000)": "TOO_LARGE: The query makes a value of over",
        "SELECT group_concat(hex(zeroblob(99999))) FROM tags, products": "makes a value of over",
        "SELECT hex(zeroblob(400000))": "TOO_LARGE: One row has over",
    }.items():
        assert words in await shopper.refused("query", sql=sql)
        assert await rows(shopper, "SELECT 1") == [[1]]


async def test_endless_rows_are_cut_as_they_come(shopper):
    many = await shopper.call("query", sql=f"{COUNTING} SELECT i FROM n")
    wide = await shopper.call("query", sql=f"{COUNTING} SELECT printf('%.5000c', '\"') FROM n")
    exact = await shopper.call("query", sql=f"{COUNTING} SELECT i FROM n LIMIT 1000")
    assert [(each["row_count"], each["truncated"]) for each in (many, wide, exact)] == [
        (1000, True),
        (2, True),
        (1000, False),
    ]
    assert "more rows" in many["warning"]


async def test_endless_work_is_stopped(shopper, settings):
    runtime = shopper.service.runtime
    # This spends minutes inside single steps, where SQLite never looks at the deadline.
    stuck = "instr(printf('%.999000c', 'a'), printf('%.499000c', 'a') || 'b')"
    for sql in (f"{COUNTING} SELECT count(*) FROM n", f"SELECT {' + '.join([stuck] * 100)}"):
        runtime.settings = settings.model_copy(update={"grocery_query_seconds": 0.05})
        assert (await shopper.refused("query", sql=sql)).startswith("TIMEOUT")
        runtime.settings = settings
        assert await rows(shopper, "SELECT 1") == [[1]]


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the child's peak memory from /proc.")
async def test_memory_is_capped(shopper):
    sorting = f"{COUNTING} SELECT zeroblob(900000) || i AS big FROM n ORDER BY big"
    assert "needs over 200 MB" in await shopper.refused("query", sql=sorting)
    (child,) = shopper.service.runtime.singleton(sandbox.Sandbox)._idle
    status = await anyio.Path(f"/proc/{child.pid}/status").read_text()
    assert int(status.partition("VmHWM:")[2].split()[0]) < 260_000
    assert await rows(shopper, "SELECT 1") == [[1]]


async def test_a_caller_who_gives_up_does_not_spoil_the_next_answer(shopper):
    await rows(shopper, "SELECT 1")
    with anyio.move_on_after(0.05) as giving_up:
        await shopper.invoke("query", sql=f"{COUNTING} SELECT count(*) FROM n")
    assert giving_up.cancelled_caught
    assert await rows(shopper, "SELECT 2") == [[2]]


async def test_queries_side_by_side_get_their_own_answers(shopper):
    answers = {}

    async def ask(number):
        answers[number] = await rows(shopper, f"SELECT {number}")

    async with anyio.create_task_group() as tasks:
        for number in range(12):
            tasks.start_soon(ask, number)
    assert answers == {number: [[number]] for number in range(12)}


@pytest.mark.parametrize("store", ["../74", "74 OR storeNumber:108", "74/../108", "-1", "0", "", "7.4", "٧٤"])
async def test_an_odd_store_number_reaches_no_path_or_filter(online, wegmans, store):
    async with in_process("grocery", online) as assistant:
        assert "is no store" in await assistant.refused("query", sql="SELECT 1", storeNumber=store)
        assert "is no store" in await assistant.refused("setStore", storeNumber=store)
    assert wegmans.paths == []
    assert not (online.cache_folder / "grocery").exists()


async def test_a_damaged_catalogue_says_how_to_mend_it(shopper, settings):
    Cache(settings).catalogue("74").path.write_bytes(b"junk" * 2000)
    assert "forceRefresh" in await shopper.refused("query", sql="SELECT * FROM products")
    assert "forceRefresh" in await shopper.refused("find_products", items=["milk"])
