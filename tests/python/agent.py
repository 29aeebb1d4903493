"""An echo agent on the SDK of this environment, or on a2akit: agent.py PORT [jsonrpc|http+json [CARD]].

A message of "wait" works until it is cancelled, and "ask" asks a question.
"""

import asyncio
import json
import sys
from importlib.metadata import version

import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryPushNotificationConfigStore, InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, Part
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware

PORT = int(sys.argv[1])
URL = f"http://127.0.0.1:{PORT}"
IS_V1 = version("a2a-sdk").startswith("1.")
SKILLS = [{"id": id, "name": id, "description": id, "tags": [id]} for id in ["echo", "premium-echo"]]
BINDINGS = [(f"{URL}/rpc", "JSONRPC"), (f"{URL}/rest", "HTTP+JSON")]
CARD = {
    "name": "Echo agent",
    "description": "Echoes.",
    "version": "1.0.0",
    "capabilities": {"streaming": True, "pushNotifications": True, "extendedAgentCard": True},
    "defaultInputModes": ["text/plain"],
    "defaultOutputModes": ["text/plain"],
    "supportedInterfaces": [{"url": url, "protocolBinding": name, "protocolVersion": "1.0"} for url, name in BINDINGS],
}


class Echo(AgentExecutor):
    async def execute(self, context, queue):
        if IS_V1:
            from a2a.helpers import new_task_from_user_message as new_task
        else:
            from a2a.utils import new_task
        if not context.current_task:
            await queue.enqueue_event(new_task(context.message))
        updater = TaskUpdater(queue, context.task_id, context.context_id)
        text = context.get_user_input()
        part = (lambda text: Part(text=text)) if IS_V1 else (lambda text: Part.model_validate({"text": text}))
        await updater.start_work()
        if text == "ask":
            question = updater.new_agent_message([part("Which harbour?")])
            return await updater.requires_input(question, **({} if IS_V1 else {"final": True}))
        await asyncio.sleep(60 if text == "wait" else 0)
        await updater.add_artifact([part("Echo: ")], artifact_id="a")
        await updater.add_artifact([part(f"{text} ({len(context.message.parts)})")], artifact_id="a", append=True, last_chunk=True)
        await updater.complete()

    async def cancel(self, context, queue):
        await TaskUpdater(queue, context.task_id, context.context_id).cancel()


def sdk_1():
    from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
    from google.protobuf.json_format import ParseDict

    public, extended = [ParseDict({**CARD, "skills": SKILLS[:count]}, AgentCard()) for count in [1, 2]]
    pushes = InMemoryPushNotificationConfigStore()
    handler = DefaultRequestHandler(Echo(), InMemoryTaskStore(), public, push_config_store=pushes, extended_agent_card=extended)
    return Starlette(routes=create_agent_card_routes(public) + create_jsonrpc_routes(handler, "/rpc") + create_rest_routes(handler, path_prefix="/rest"))


def sdk_03():
    from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication

    others = [{"url": url, "transport": name} for url, name in BINDINGS]
    old = {**CARD, "url": BINDINGS[0][0], "additionalInterfaces": others, "supportsAuthenticatedExtendedCard": True}
    public, extended = [AgentCard.model_validate({**old, "skills": SKILLS[:count]}) for count in [1, 2]]
    handler = DefaultRequestHandler(Echo(), InMemoryTaskStore(), push_config_store=InMemoryPushNotificationConfigStore())
    app = A2ARESTFastAPIApplication(public, handler, extended).build(agent_card_url="/card.json", rpc_url="/rest")
    A2AStarletteApplication(public, handler, extended).add_routes_to_app(app, rpc_url="/rpc")
    return app


def kit(protocol, card_file=None):
    from a2akit import A2AServer, AgentCardConfig, CapabilitiesConfig, SkillConfig, Worker

    class KitEcho(Worker):
        async def handle(self, ctx):
            if ctx.user_text == "ask":
                return await ctx.request_input("Which harbour?")
            while ctx.user_text == "wait" and not ctx.is_cancelled:
                await asyncio.sleep(0.05)
            if not ctx.is_cancelled:
                await ctx.complete(f"Echo: {ctx.user_text} ({len(ctx.parts)})")

    skills = json.load(open(card_file))["skills"] if card_file else [SKILLS[0], {**SKILLS[1], "extended_only": True}]

    def config(skills):
        listed = [SkillConfig(**{name: value for name, value in skill.items() if name != "extended_only"}) for skill in skills]
        able = CapabilitiesConfig(streaming=True, push_notifications=True)
        return AgentCardConfig(name="Echo agent", description="Echoes.", protocol=protocol, capabilities=able, skills=listed)

    extended = config(skills)

    async def provide(_):
        return extended

    public = config([skill for skill in skills if not skill.get("extended_only")])
    return A2AServer(worker=KitEcho(), agent_card=public, extended_card_provider=provide, push_allow_http=True).as_fastapi_app()


app = kit(*sys.argv[2:]) if sys.argv[2:] else sdk_1() if IS_V1 else sdk_03()
if not sys.argv[3:]:
    app = CORSMiddleware(app, allow_origins=["*"], allow_methods=["*"], allow_headers=["*"])
uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="critical", timeout_graceful_shutdown=0)
