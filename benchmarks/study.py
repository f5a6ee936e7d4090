"""Adding a book, how that grows, and searching 50,000 passages."""

import io
import itertools
import sqlite3
import time
import tracemalloc
from contextlib import closing
from functools import partial

import pypdfium2 as pdfium

from benchmarks import made_up
from benchmarks.servers import calling, echo_server, installation
from steward.study.documents.language import words
from steward.study.search.terms import query_terms, terms_of
from tests.support.assistant import in_process
from tests.support.needs import shared_data


def bare_extraction(path):
    with closing(pdfium.PdfDocument(path)) as document:
        return [page.get_textpage().get_text_range() for page in document]


def repeated(book, times, pages):
    with closing(pdfium.PdfDocument.new()) as joined:
        for _ in range(times):
            with closing(pdfium.PdfDocument(book)) as document:
                joined.import_pages(document, pages)
        joined.save(file := io.BytesIO())
    return file.getvalue()


async def measure_adding(bench, book):
    with installation() as steward:
        async with steward.mcp("study") as study:
            add = calling(study, "add_material", path=str(book), category=map(str, itertools.count()))
            seconds = await bench.medians(
                {"add": add, "bare": partial(bare_extraction, book)}, rounds=7, block=1
            )
    bench.ratio(
        "Adding a 172-page book / pypdfium2's bare extraction", seconds["add"], seconds["bare"], at_most=3
    )


async def measure_growth(bench, book):
    books = {times: repeated(book, times, bench.size(None, [20])) for times in (1, 10)}
    categories, peaks = map(str, itertools.count()), {}
    with installation() as steward:
        async with in_process("study", steward.settings) as study:

            async def add(times):
                files = [{"name": "book.pdf", "content": books[times]}]
                await study.invoke("add_material", files=files, category=next(categories), seconds=600)

            seconds = await bench.medians({times: partial(add, times) for times in books}, rounds=3, block=1)
            for times in books:
                tracemalloc.start()
                await add(times)
                peaks[times] = tracemalloc.get_traced_memory()[1]
                tracemalloc.stop()
    bench.ratio("Ten times that book / the book", seconds[10], seconds[1], at_most=12)
    bench.ratio("The server's peak allocations for them", peaks[10], peaks[1], "MB", at_most=12)


def fts5_of(passages):
    """Over the very terms that Steward indexes."""
    vocabulary = list({word for passage in passages for word in words(passage)})
    spelt = {
        word: f"{stem:x} {prefix:x}"
        for word, (stem, prefix) in zip(vocabulary, terms_of(vocabulary, "pl"), strict=True)
    }
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE passages USING fts5(terms)")
    database.executemany(
        "INSERT INTO passages VALUES (?)", ((" ".join(map(spelt.get, words(each))),) for each in passages)
    )
    return database


async def measure_searching(bench):
    passages, questions = made_up.passages(bench.size(50_000, 100)), made_up.questions()
    matches = itertools.cycle(
        [" OR ".join(f'"{term:x}"' for term in set().union(*query_terms(each))) for each in questions]
    )
    best = "SELECT rowid, rank FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT 5"
    with installation() as steward, closing(fts5_of(passages)) as fts5:
        async with steward.mcp("study") as study, echo_server() as echo:
            await made_up.fill_library(study, passages)
            started = time.perf_counter()
            await study.call("search_materials", query="serce")
            loading = time.perf_counter() - started

            async def floor():
                fts5.execute(best, (next(matches),)).fetchall()
                await calling(echo, "echo", text="hello")()

            search = calling(study, "search_materials", query=itertools.cycle(questions))
            seconds = await bench.medians({"search": search, "floor": floor})
    what = "A search of 50,000 passages / FTS5 on the same terms, and an echo"
    bench.ratio(what, seconds["search"], seconds["floor"], at_most=1)
    bench.amount("A process's first such search, which loads the index", loading * 1e3, " ms")


async def measure(bench):
    book = shared_data("study/pdf/pl-textbook-lshort.pdf")
    await measure_adding(bench, book)
    await measure_growth(bench, book)
    await measure_searching(bench)
