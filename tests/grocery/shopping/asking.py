"""One item of `find_products`."""


async def find(assistant, item, **options):
    return (await assistant.call("find_products", items=[item], **options))["items"][0]


def names(item, among="matches"):
    return [match["name"] for match in item.get(among, [])]
