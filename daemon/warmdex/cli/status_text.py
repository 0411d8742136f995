"""Formats `warmdex status` as text."""

from warmdex_shim import paths
from warmdex_shim.wire import Json

_MAX_SKIPPED_PATHS = 5


def render(status: Json) -> str:
    problems = [f"  problem   {problem}" for problem in status["problems"]]
    if status["pid"] is None:
        return "\n".join(["No daemon is running. The next session or search starts one.", *problems])
    lines = [
        f"warmdex {status['warmdex']}, process {status['pid']}, up {status['uptime_seconds']} s",
        f"  sessions  {len(status['sessions'])}",
        f"  work      {status['parsed']} files parsed and {status['embedded']} chunks embedded since it started",
        f"  store     {status['store']['path']} ({status['store']['bytes'] / 1e6:.1f} MB)",
        f"  log       {paths.log_file()}",
        f"  config    {paths.config_file()}",
        *problems,
    ]
    for workspace in status["workspaces"]:
        lines += ["", *_workspace(workspace)]
    return "\n".join(lines)


def vectors(status: Json) -> str:
    if not status["model"]:
        return str(status["state"])
    count = f", {status['done']} of {status['total']} chunks" if status["total"] else ""
    if status.get("skipped"):  # an older daemon does not say
        count += f", {status['skipped']} more skipped to save CPU time"
    return f"{status['state']}{count} ({status['model']})" + (f": {status['problem']}" if status["problem"] else "")


def _graph(status: Json) -> str:
    percent = "" if status["percent"] is None else f", {status['percent']}%"
    return f"{status['state']}{percent}" + (f": {status['problem']}" if status["problem"] else "")


def _workspace(status: Json) -> list[str]:
    watcher, progress = status["watcher"], status["progress"]
    state = status["state"] + (f" {progress['done']} of {progress['total']}" if progress["total"] else "")
    condition = f": {watcher['condition']}" if watcher["condition"] else ""
    lines = [
        status["root"],
        f"  text      {state}, {status['files']} files, {status['chunks']} chunks",
        *([f"  graph     {_graph(status['graph'])}"] if "graph" in status else []),  # an older daemon has none
        f"  vectors   {vectors(status['vectors'])}",
        f"  watcher   {watcher['name']}, {watcher['folders']} folders{condition}",
        *(f"  problem   {problem}" for problem in status["problems"]),
    ]
    for reason, skipped in status["skipped"].items():
        shown = [path if path.isprintable() else ascii(path) for path in skipped["paths"][:_MAX_SKIPPED_PATHS]]
        more = f", and {skipped['count'] - len(shown)} more" if skipped["count"] > len(shown) else ""
        lines.append(f"  skipped   {reason}: {', '.join(shown)}{more}")
    return lines
