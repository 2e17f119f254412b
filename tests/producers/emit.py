"""Sends three runs through the official client: plain, in gzip, and asynchronously from staging."""

import os
from datetime import datetime, timezone

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import schema_dataset
from openlineage.client.uuid import generate_new_uuid

HTTP = {
    "type": "http",
    "url": os.environ["OPENLINEAGE_URL"],
    "auth": {"type": "api_key", "apiKey": os.environ["OPENLINEAGE_API_KEY"]},
}
STAGING = {**HTTP, "type": "async_http", "custom_headers": {"X-Watershed-Context": "staging"}}
SCHEMA = {"schema": schema_dataset.SchemaDatasetFacet(fields=[schema_dataset.SchemaDatasetFacetFields("id", "int")])}

for transport, job, source, target, end in [
    (HTTP, "load", "a", "b", RunState.COMPLETE),
    ({**HTTP, "compression": "gzip"}, "join", "b", "c", RunState.COMPLETE),
    (STAGING, "join", "b", "c", RunState.FAIL),
]:
    client, run = OpenLineageClient(config={"transport": transport}), Run(str(generate_new_uuid()))
    inputs, outputs = [InputDataset("postgres://db", source)], [OutputDataset("postgres://db", target, facets=SCHEMA)]
    for state in [RunState.START, end]:
        at = datetime.now(timezone.utc).isoformat()
        client.emit(RunEvent(eventType=state, eventTime=at, run=run, job=Job("etl", job), inputs=inputs, outputs=outputs))
    assert client.close(30)
