"""Adding a book, slides and a bank, how that grows, and searching 50,000 passages."""

import io
import itertools
import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from contextlib import closing
from functools import partial
from pathlib import Path

import pptx
import pypdfium2 as pdfium

from benchmarks import made_up
from benchmarks.servers import FLOORS, calling, echo_server, installation
from steward.study.documents.language import sentences, words
from steward.study.documents.pdf import reader
from steward.study.search.terms import query_terms, terms_of
from tests.study.samples import bank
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


def without_tables(book, folder):
    """A copy that lacks the pages on which Steward finds a table, and their number."""
    pages = reader.read(book.name, book.read_bytes(), seconds=600).pages
    with closing(pdfium.PdfDocument(book)) as document:
        for index in reversed(tabled := [index for index, page in enumerate(pages) if page.tables]):
            document.del_page(index)
        document.save(copy := folder / book.name)
    return copy, len(tabled)


async def measure_adding(bench, book, folder):
    prose, tabled = without_tables(book, folder)
    with installation() as steward:
        async with steward.mcp("study") as study:
            add = partial(calling, study, "add_material", category=map(str, itertools.count()))
            sides = {"prose": add(path=str(prose)), "whole": add(path=str(book))}
            sides |= {"bare prose": partial(bare_extraction, prose), "bare": partial(bare_extraction, book)}
            seconds = await bench.medians(sides, rounds=7, block=1)
    what = f"Adding a 172-page book, less its {tabled} pages with tables / pypdfium2's bare extraction"
    bench.ratio(what, seconds["prose"], seconds["bare prose"], at_most=4)
    bench.ratio("The whole book / its bare extraction", seconds["whole"], seconds["bare"])
    bench.amount("Each page with a table adds", (seconds["whole"] - seconds["prose"]) / tabled * 1e3, " ms")


async def measure_slides(bench, folder):
    deck = pptx.Presentation()
    for number, passage in enumerate(made_up.passages(bench.size(100, 2))):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        *points, remark = sentences(passage)
        slide.shapes.title.text, slide.placeholders[1].text = f"Slajd {number}", "\n".join(points)
        slide.notes_slide.notes_text_frame.text = remark
    deck.save(path := folder / "deck.pptx")
    floor = partial(
        subprocess.run, [sys.executable, FLOORS / "slide_text.py", path], capture_output=True, check=True
    )
    with installation() as steward:
        async with steward.mcp("study") as study:
            add = calling(study, "add_material", path=str(path), category=map(str, itertools.count()))
            seconds = await bench.medians({"add": add, "floor": floor}, rounds=7, block=1)
    what = "Adding 100 slides / a process that reads their text with python-pptx"
    bench.ratio(what, seconds["add"], seconds["floor"], at_most=3)


async def measure_importing(bench, folder):
    """Each round has a new database, or it would have nothing to add."""
    rows = made_up.retrieval_rows("pl.questions")
    texts = itertools.cycle(row["question"] for row in rows)
    asked = {
        f"{number}. {next(texts)}": [
            f"{mark}{next(texts)[-30:]} {at}" for at, mark in enumerate(("*", "", "", ""))
        ]
        for number in range(bench.size(5_000, 10))
    }
    (path := folder / "bank.json").write_text(json.dumps(bank(asked), ensure_ascii=False), encoding="utf-8")
    importing, loading = [], []
    for _ in range(bench.size(5, 1)):
        with installation() as steward:
            async with steward.mcp("study") as study:
                await made_up.fill_library(study, made_up.passages(bench.size(500, 10)))
                loading.append(
                    (await bench.medians({"json": lambda: json.loads(path.read_bytes())}, rounds=1))["json"]
                )
                started = time.perf_counter()
                imported = (
                    await study.client.call_tool("import_questions", {"path": str(path)})
                ).structured_content
                importing.append(time.perf_counter() - started)
                assert imported["imported"] == len(asked)
    what = "Importing 5,000 questions / `json.loads` of the file"
    bench.ratio(what, statistics.median(importing), statistics.median(loading), at_most=100)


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
    with tempfile.TemporaryDirectory() as folder:
        await measure_adding(bench, book, Path(folder))
        await measure_slides(bench, Path(folder))
        await measure_importing(bench, Path(folder))
    await measure_growth(bench, book)
    await measure_searching(bench)
