import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.postgres import free_port


class Probe:
    """Looks at the bot as an orchestrator and Prometheus do. Start the bot with `http=probe.section`."""

    def __init__(self, session, port):
        self._session, self.section, self.url = session, {"port": port}, f"http://127.0.0.1:{port}"

    async def get(self, path):
        async with self._session.get(self.url + path) as response:
            return response.status, await response.json()

    async def reports(self, *problems):
        return await self.get("/readyz") == (503 if problems else 200, {"ready": not problems, "problems": [*problems]})

    async def metrics(self):
        """Each sample under its name, without the prefix, followed by its label values."""
        async with self._session.get(f"{self.url}/metrics") as response:
            families = text_string_to_metric_families(await response.text())
        return {
            " ".join([sample.name.removeprefix("countersign_"), *sample.labels.values()]): sample.value
            for family in families
            for sample in family.samples
        }


@pytest.fixture
async def probe():
    async with aiohttp.ClientSession() as session:
        yield Probe(session, free_port())
