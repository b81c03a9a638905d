"""Checks a trace against docs/reference/traces.md. Viewers forgive much of what this rejects."""

import json
from collections import Counter, defaultdict
from decimal import Decimal


class Invalid(Exception):
    pass


def require(condition, problem, subject=None):
    if not condition:
        raise Invalid(f"{problem}: {subject}")


def load(path):
    """Times are decimals, so that comparisons are exact. The bytes must be strict UTF-8."""
    return json.loads(path.read_bytes().decode("utf-8"), parse_float=Decimal)


def end(span):
    return span["ts"] + span["dur"]


def spans(trace, category=None):
    return [e for e in trace["traceEvents"] if e["ph"] == "X" and category in (None, e["cat"])]


def check_nesting(trace):
    named = {e["tid"] for e in trace["traceEvents"] if e["name"] == "thread_name"}
    stacks = defaultdict(list)
    for span in sorted(spans(trace), key=lambda span: (span["ts"], -span["dur"])):
        require(span["tid"] in named, "a thread has no name", span)
        require(0 <= span["tdur"] <= span["dur"], "impossible times", span)
        stack = stacks[span["tid"]]
        while stack and end(stack[-1]) <= span["ts"]:
            stack.pop()
        require(not stack or end(span) <= end(stack[-1]), "spans overlap", span)
        stack.append(span)


def check_flows(trace, tasks):
    ends = {phase: [e for e in trace["traceEvents"] if e["ph"] == phase] for phase in "sf"}
    for events in ends.values():
        require(Counter(e["id"] for e in events) == Counter(tasks.keys()), "flows do not pair up")
    spawns = {event["id"]: event for event in ends["s"]}
    for arrival in ends["f"]:
        task, spawn = tasks[arrival["id"]], spawns[arrival["id"]]
        require(spawn["ts"] <= arrival["ts"], "a flow runs backwards", arrival)
        require(task["tid"] == arrival["tid"] and task["ts"] <= arrival["ts"] <= end(task),
                "a flow misses its task", arrival)
        require(("stolen_from" in task["args"]) == (spawn["tid"] != task["tid"]),
                "a steal is misreported", task)


def misbound_flows(trace):
    """The ends of arrows that Perfetto attaches to the wrong event. It takes the span or instant
    that began last on the thread, and does not ask whether that has ended."""
    latest, wrong = {}, []
    for event in sorted(trace["traceEvents"], key=lambda event: event["ts"]):
        bound = latest.get(event["tid"], {"cat": None})
        if event["ph"] in "Xi":
            latest[event["tid"]] = event
        elif event["ph"] == "s" and bound["cat"] != "anchor":
            wrong.append((event, bound))
        elif event["ph"] == "f" and (bound["cat"] != "task" or bound["args"]["id"] != event["id"]):
            wrong.append((event, bound))
    return wrong


def check_dependencies(trace, tasks):
    joined = defaultdict(int)
    for join in spans(trace, "join"):
        joined[join["args"]["group"]] = max(joined[join["args"]["group"]], end(join))
    for task in tasks.values():
        require(end(task) <= joined[task["args"]["group"]], "a task outlives its join", task)
    for edge in (e["args"] for e in trace["traceEvents"] if e.get("cat") == "edge"):
        # A task releases its successors just before its own span ends.
        require(tasks[edge["before"]]["ts"] < tasks[edge["after"]]["ts"], "an edge is broken", edge)


def validate(trace):
    first = trace["traceEvents"][0]
    require((first["name"], first["args"]) == ("braid_trace", {"version": 1}), "no version", first)
    require(trace["otherData"]["dropped_events"] == 0, "events were dropped")
    tasks = {span["args"]["id"]: span for span in spans(trace, "task")}
    require(len(tasks) == len(spans(trace, "task")), "task ids repeat")
    check_nesting(trace)
    check_flows(trace, tasks)
    check_dependencies(trace, tasks)
