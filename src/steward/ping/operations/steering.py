"""Seeing the agents, and speaking first."""

from steward.core.calls.call import Call
from steward.core.calls.operation import Operation
from steward.ping import long_poll
from steward.ping.arguments import Label, Words
from steward.ping.results import Agents, Told
from steward.ping.storage import agents, steering


async def list_agents(call: Call) -> Agents:
    """The agents whose hooks have reported in the last day, with the latest messages to each."""
    await long_poll.hear_missed_answers(call)
    return Agents(agents=await call.read(agents.listing))


def tell(call: Call, to: Label, text: Words) -> Told:
    """Send a message to the agent with that project, project/branch or name."""
    return steering.tell(call.tx, to, text)


OPERATIONS = [Operation(list_agents, "reads"), Operation(tell, "adds", replayable=True)]
