"""What a view's frame does, without a browser: it calls the two tools that only it may call."""

import base64
import gzip
import html
import re

from steward.core.manifest import manifests
from steward.serving.results import compact


def views_of(app):
    return manifests()[app].load(manifests()[app].views)


class Frame:
    def __init__(self, assistant, app):
        self.client, self.app = assistant.client, app

    async def open(self, view=None, **arguments):
        return await self._ask("read", {"view": view, "arguments": arguments})

    async def read(self, address, locale="en"):
        return await self._ask("read", {"address": address, "locale": locale})

    async def post(self, address, files=None, /, **fields):
        """`files` is a dictionary of (name, bytes) by field."""
        named = [{"name": name, "value": str(value)} for name, value in fields.items()]
        chosen = [
            {"field": field, "name": name, "content": base64.b64encode(content).decode()}
            for field, (name, content) in (files or {}).items()
        ]
        return await self._ask("post", {"address": address, "fields": named, "files": chosen})

    async def _ask(self, verb, arguments):
        result = await self.client.call_tool(f"{verb}_{self.app}_view", arguments)
        assert len(compact(result.model_dump(mode="json", by_alias=True))) < 100_000
        page = result.structured_content or {"error": {"message": result.content[0].text}}
        assert result.is_error == ("error" in page)
        if packed := page.get("gzipped_html"):
            page["html"] = gzip.decompress(base64.b64decode(packed)).decode()
        return page


def addresses_in(page, attributes="href|src"):
    found = re.findall(rf' (?:{attributes})="(/[^"#]*)', re.sub(r"<script.*?>", "", page.get("html", "")))
    return [html.unescape(each) for each in found]


def hidden_fields(page, action):
    """Those of the first form whose address ends so, and that address."""
    address, form = re.search(rf'action="([^"]*{action})"(.*?)</form>', page["html"], re.DOTALL).groups()
    fields = re.findall(r'type="hidden" name="([^"]*)" value="([^"]*)"', form)
    return html.unescape(address), {name: html.unescape(value) for name, value in fields}
