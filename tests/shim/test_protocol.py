"""The shim as clients meet it. The harness checks that every line of its output is JSON-RPC."""

import json
import subprocess
import sys

import anyio
import mcp_types
import pytest
from mcp import Client, StdioServerParameters

from harness import BIN, frozen, wait_until
from warmdex_shim import __version__, wire

CART = {"cart.py": "def total():\n    return 1\n"}


def call_line(arguments, request_id=b'"odd"'):
    start = b'{"jsonrpc":"2.0","id":%s,"method":"tools/call",' % request_id
    return start + b'"params":{"name":"find_symbol","arguments":%s}}\n' % arguments


@pytest.mark.parametrize(
    ("asked", "agreed"), [("2025-11-25", "2025-11-25"), ("2024-11-05", "2024-11-05"), ("2099-01-01", "2025-11-25")]
)
def test_the_handshake_agrees_on_a_revision(shared, tree, asked, agreed):
    result = shared.spawn(tree).request("initialize", {"protocolVersion": asked, "capabilities": {}})["result"]
    assert result["protocolVersion"] == agreed
    assert result["serverInfo"] == {"name": "warmdex", "version": __version__}
    assert "tools" in result["capabilities"]
    assert "call explore first" in result["instructions"]


def test_discovery_leads_straight_to_lists_and_calls(shared, tree):
    session = shared.spawn(tree.write(CART)).discover()
    assert session.opening["result"]["supportedVersions"] == ["2026-07-28"]
    for method in ("server/discover", "tools/list", "prompts/list", "resources/list"):
        result = session.request(method)["result"]
        assert (result["resultType"], result["ttlMs"], result["cacheScope"]) == ("complete", 0, "private")
    result = session.request("tools/call", {"name": "find_symbol", "arguments": {"name": "total"}})["result"]
    assert result["resultType"] == "complete"
    assert "structuredContent" not in result
    assert "cart.py:1-2 function total" in result["content"][0]["text"]


def test_a_client_may_probe_and_then_shake_hands_anyway(shared, tree):
    session = shared.spawn(tree.write(CART))
    meta = {wire.PROTOCOL_KEY: wire.PROTOCOL, wire.CAPABILITIES_KEY: {}}
    session.send({"id": "server-discover-probe-1", "method": "server/discover", "params": {"_meta": meta}})
    assert session.open().symbol("total").paths == ["cart.py"]
    assert "result" in session.reply_to("server-discover-probe-1")


def test_a_subscription_is_acknowledged_under_its_id(shared, tree):
    session = shared.spawn(tree).discover()
    params = {"notifications": {"toolsListChanged": True}}
    session.send({"id": "listen", "method": "subscriptions/listen", "params": params})
    meta = {"io.modelcontextprotocol/subscriptionId": "listen"}
    assert session.receive()["params"] == {**params, "_meta": meta}


def test_a_bad_envelope_is_refused(session):
    error = session.request("tools/list", {"_meta": {wire.PROTOCOL_KEY: "2099-01-01"}})["error"]
    assert (error["code"], error["data"]) == (-32022, {"supported": ["2026-07-28"], "requested": "2099-01-01"})
    assert session.request("tools/list", {"_meta": {wire.PROTOCOL_KEY: float("nan")}})["error"]["code"] == -32022
    assert session.request("tools/list", {"_meta": {wire.PROTOCOL_KEY: wire.PROTOCOL}})["error"]["code"] == -32602


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.filterwarnings("ignore:.*roots")
def test_the_sdk_client_lists_calls_and_gives_its_roots(shared, tree, mode):
    tree.write(CART)

    async def list_roots(_):
        return mcp_types.ListRootsResult(roots=[mcp_types.Root(uri=tree.root.as_uri())])

    async def drive():
        server = StdioServerParameters(command=str(BIN / "warmdex-mcp"), env=shared.env, cwd=shared.home)
        async with Client(server, mode=mode, list_roots_callback=list_roots) as client:
            assert client.protocol_version == {"auto": "2026-07-28", "legacy": "2025-11-25"}[mode]
            assert "find_symbol" in [tool.name for tool in (await client.list_tools()).tools]
            found = await client.call_tool("find_symbol", {"name": "total"})
            assert "cart.py:1-2 function total" in found.content[0].text
            assert (await client.call_tool("find_symbol", {})).is_error

    anyio.run(drive)


def test_each_bad_line_gets_an_error_and_the_session_goes_on(session, tree):
    tree.write(CART)
    for line, request_id, code in [
        (b"hello", None, -32700),
        (b"\xff\xfe\xfd", None, -32700),
        (b"\0\0\0\0", None, -32700),
        (b'{"jsonrpc":"2.0","id":"cut","method":"tools/', "cut", -32700),
        (b"[" * 200_000, None, -32700),
        (b"[]", None, -32600),
        (b"42", None, -32600),
        (b'{"id":"a"}', "a", -32600),
        (b'{"id":"a","method":7}', "a", -32600),
        (b'{"id":null,"method":"ping"}', None, -32600),
        (b'{"id":true,"method":"ping"}', None, -32600),
        (b'{"id":NaN,"method":"ping"}', None, -32600),
        (b'{"id":"a","method":"tools/dance"}', "a", -32601),
        (b'{"id":"a","method":"tools/call","params":[]}', "a", -32602),
        (b'{"id":"a","method":"tools/call"}', "a", -32602),
        (call_line(b"[1]"), "odd", -32602),
        (call_line(b'{"name":"%s"}' % (b"x" * wire.MAX_MESSAGE_BYTES)), "odd", -32600),
    ]:
        session.send_bytes(line + b"\n")
        reply = session.receive()
        assert (reply["id"], reply["error"]["code"]) == (request_id, code), line[:80]
    assert session.symbol("total").paths == ["cart.py"]


def test_odd_but_harmless_lines_are_taken_in_stride(session):
    session.send_bytes(b'\n \r\n{"method":"notifications/unheard-of"}\n{"id":"stray","result":{}}\n')
    session.send_bytes(b'{"method":"notifications/cancelled","params":{"requestId":[]}}\n')
    session.send_bytes(b'\xef\xbb\xbf{"jsonrpc":"2.0","id":"marked",')
    session.send_bytes(b'"method":"ping"}\r\n')
    assert session.receive() == {"jsonrpc": "2.0", "id": "marked", "result": {}}


def test_every_call_is_answered_under_its_own_id_however_odd(session, tree):
    tree.write(CART)
    ids = [0, -1, "0", "", "\ud83d", 2**70, "twice", "twice"]
    session.send_bytes(b"".join(call_line(b'{"name":"total"}', json.dumps(it).encode()) for it in ids))
    replies = [session.receive() for _ in ids]
    assert sorted(ascii(reply["id"]) for reply in replies) == sorted(map(ascii, ids))
    assert all("cart.py" in reply["result"]["content"][0]["text"] for reply in replies)


def test_arguments_nested_to_any_depth_get_an_answer(session):
    # The shim and the daemon each give up at a depth of their own, which differs between versions of Python.
    for depth in (100, 300, *range(940, 1000, 3), 1490, 5000, 9990, 100_000):
        session.send_bytes(call_line(b'{"name":%s}' % (b"[" * depth + b"]" * depth)))
        reply = session.reply_to("odd")
        assert "error" in reply or reply["result"]["isError"]


def test_a_message_that_grows_as_it_is_relayed_gets_its_own_answer(session):
    session.send_bytes(call_line(b'{"unknown":"%s"}' % (b"\x7f" * (wire.MAX_MESSAGE_BYTES * 5 // 8))))
    assert "Unknown argument" in session.finish("odd")


def test_wrong_arguments_name_the_cause_and_the_next_step(session, tree):
    tree.write(CART)
    for arguments, advice in [
        ({}, "Missing required argument: name"),
        ({"nme": "total"}, "Did you mean `name`?"),
        ({"name": 7}, "Invalid argument `name`"),
        ({"name": "total", "kind": "gadget"}, "Use one of: class"),
        ({"name": "total", "offset": -1}, "Invalid argument `offset`"),
        ({"name": "total", "offset": float("inf")}, "Invalid argument `offset`"),
        ({"name": "\ud83d"}, "valid Unicode"),
        ({"name": "total", "workspace": "missing"}, "does not exist"),
        ({"name": "total", "workspace": "cart.py"}, "is not a folder"),
        ({"name": "total", "workspace": "a\0b"}, "cannot be opened"),
    ]:
        assert advice in session.refused("find_symbol", **arguments)
    assert "find_symbol" in session.refused("find_gadget")
    assert session.symbol("total", kind=None).paths == ["cart.py"]


def test_a_waiting_call_reports_progress_and_can_be_cancelled(machine, tree):
    session = machine.session(tree.write(CART), "--debug")
    session.symbol("total")
    session.notifications.clear()
    with frozen(*machine.idle_parsers(tree)):
        tree.write({"tax.py": "def tax(): ...\n"})
        waiting = session.start("find_symbol", name="tax")
        session.pump()
        (news,) = session.notifications
        assert (news["method"], news["params"]["progressToken"]) == ("notifications/progress", waiting)
        session.send({"method": "notifications/cancelled", "params": {"requestId": waiting}})
        wait_until(lambda: "'find_symbol' was cancelled" in machine.logs())
    assert session.symbol("tax").paths == ["tax.py"]
    assert not session.has_replied(waiting)


def test_a_last_line_without_a_line_break_is_answered(session):
    session.send_bytes(b'{"jsonrpc":"2.0","id":"last","method":"ping"}')
    session.process.stdin.close()
    assert session.receive()["id"] == "last"
    assert session.process.wait() == 0


_LIST_IMPORTS = """
import importlib, sys
before = set(sys.modules)
importlib.import_module(sys.argv.pop(1)).main()
print(*set(sys.modules) - before, file=sys.stderr)
"""


@pytest.mark.parametrize(
    "command",
    ["warmdex_shim.main", *(f"warmdex.cli.main {it}" for it in ("search total", "symbol total", "view cart.py"))],
)
def test_the_shim_and_queries_import_only_the_standard_library(shared, tree, command):
    shared.index(tree.write(CART))
    options = {"cwd": tree, "env": shared.env, "input": call_line(b'{"name":"total"}'), "capture_output": True}
    done = subprocess.run([sys.executable, "-c", _LIST_IMPORTS, *command.split()], check=True, **options)
    assert b"total" in done.stdout
    packages = {module.partition(".")[0] for module in done.stderr.decode().split()}
    assert packages - sys.stdlib_module_names == {"warmdex_shim", command.partition(".")[0]}
    assert not packages & {"asyncio", "logging", "subprocess"}
