from steward.serving.pages.section import Form, Section, View


async def total(page):
    return await page.call("total")


async def show(page):
    return page.render("tally/count.html", **await total(page))


async def count_up(page):
    await page.call("count_up", **page.fields("step_size"))
    return page.redirect("/tally", "Counted.")


SECTION = Section("tally", __package__, [View("/tally", show), Form("/tally", count_up, show)], card=total)
