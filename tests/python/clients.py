"""Runs the Python clients of this environment. Reads a list of jobs as JSON, and prints their results."""

import asyncio
import json
import sys
from importlib.metadata import version

import httpx
import jwt
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.utils.signing import create_signature_verifier

IS_V1 = version("a2a-sdk").startswith("1.")


def ids(card):
    return [skill.id for skill in card.skills]


def factory(http, binding=None):
    name = "supported_protocol_bindings" if IS_V1 else "supported_transports"
    return ClientFactory(ClientConfig(httpx_client=http, **{name: [binding] if binding else []}))


def stubbed(text):
    """Answers every request with the card, so that no URL inside it is contacted."""
    reply = lambda _: httpx.Response(200, content=text.encode(), headers={"content-type": "application/json"})
    return httpx.AsyncClient(transport=httpx.MockTransport(reply))


async def faces(client, base, key, binding, stream=False):
    headers = {"Authorization": f"Bearer {key}"}
    if client == "kit":
        from a2akit import A2AClient

        async with A2AClient(base, headers=headers, protocol=binding.lower()) as kit:
            return {"public": ids(kit.agent_card), "extended": ids(await kit.get_extended_card())}
    async with httpx.AsyncClient(headers=headers) as http:
        card = await A2ACardResolver(http, base).get_agent_card()
        agent = await factory(http, binding).create_from_url(base) if IS_V1 else factory(http, binding).create(card)
        if IS_V1:
            from a2a.helpers import new_text_message
            from a2a.types import GetExtendedAgentCardRequest, Role, SendMessageRequest

            extended = await agent.get_extended_agent_card(GetExtendedAgentCardRequest())
            message = SendMessageRequest(message=new_text_message("hello", role=Role.ROLE_USER))
        else:
            from a2a.client.helpers import create_text_message_object

            extended = await agent.get_card()
            message = create_text_message_object(content="hello")
        result = {"public": ids(card), "extended": ids(extended)}
        if stream:
            result["echoed"] = "Echo" in "".join([str(event) async for event in agent.send_message(message)])
        return result


async def read(client, text, build=True):
    async with stubbed(text) as http:
        if client == "kit":
            from a2akit import A2AClient

            await A2AClient("https://agent.example.com", httpx_client=http).connect()
        else:
            card = await A2ACardResolver(http, "https://agent.example.com").get_agent_card()
            if build:
                factory(http).create(card)
    return True


async def verify(client, text, jwks):
    async with stubbed(text) as http:
        card = await A2ACardResolver(http, "https://agent.example.com").get_agent_card()
    keys = {key["kid"]: jwt.PyJWK(key) for key in jwks["keys"]}
    create_signature_verifier(lambda kid, _: keys[kid], ["ES256"])(card)
    return True


async def tools(client, url, token, mode, calls):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}) as http:
        async with Client(streamable_http_client(url, http_client=http), mode=mode) as mcp:
            names = [tool.name for tool in (await mcp.list_tools()).tools]
            results = [(await mcp.call_tool(name, arguments)).structured_content for name, arguments in calls]
            return {"version": mcp.protocol_version, "names": names, "results": results}


async def main():
    results = []
    for job in json.load(sys.stdin):
        try:
            results.append(await globals()[job.pop("job")](**job))
        except Exception as error:
            results.append({"error": repr(error)[:400]})
    json.dump(results, sys.stdout)


asyncio.run(main())
