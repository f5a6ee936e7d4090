"""The coding agents, and writing to one."""

from starlette.responses import HTMLResponse, Response

from steward.ping.results import Agent
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def agents(page: Page) -> Response:
    return page.render("ping/agents.html", agents=await _agents(page), status=await page.call("status"))


async def agent_cards(page: Page) -> Response:
    return HTMLResponse(page.draw("ping/agent_cards.html", agents=await _agents(page)))


async def tell(page: Page) -> Response:
    told = await page.call("tell", to=page.path["id"], **page.fields("text"))
    return page.redirect("/ping/agents", told["note"])


async def _agents(page: Page) -> list[Agent]:
    return [Agent.model_validate(agent) for agent in (await page.call("list_agents"))["agents"]]


ROUTES: list[View | Form] = [
    View("/ping/agents", agents),
    View("/ping/agents/cards", agent_cards),
    Form("/ping/agents/{id}/tell", tell, agents),
]
