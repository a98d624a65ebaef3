"""Uses the server through the official Python client, and prints what it saw as JSON."""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(mode: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['COUNTERFOIL_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers) as http:
        transport = streamable_http_client(f"{os.environ['COUNTERFOIL_URL']}/mcp", http_client=http)
        async with Client(transport, mode=mode) as client:
            tools = await client.list_tools()
            refusal = await client.call_tool("get_quotes", {})
            result = await client.call_tool("query_audit", {"action": "get_quotes"})
            policy = await client.read_resource("recon://policy")
            prompt = await client.get_prompt("review_refusals")
            seen = {
                "revision": client.protocol_version,
                "tools": tools,
                "refusal": refusal,
                "result": result,
                "policy": policy,
                "prompt": prompt,
            }
    print(json.dumps(seen, default=lambda model: model.model_dump(mode="json", by_alias=True)))


asyncio.run(main(sys.argv[1]))
