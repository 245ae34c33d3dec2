"""How much of a site its robots.txt opens to the known search engines and AI agents."""

from functools import lru_cache

from linklake.fetch.robots.rules import Rule, deciding_rule, read_groups

SEARCH = ("Googlebot", "Bingbot", "Applebot", "DuckDuckBot", "YandexBot", "Baiduspider", "PetalBot")
AI = (
    "GPTBot", "OAI-SearchBot", "ChatGPT-User", "ClaudeBot", "Claude-SearchBot", "Claude-User", "anthropic-ai",
    "Google-Extended", "Applebot-Extended", "PerplexityBot", "Perplexity-User", "CCBot", "Bytespider", "Amazonbot",
    "Meta-ExternalAgent", "FacebookBot", "cohere-ai", "MistralAI-User", "DuckAssistBot", "Diffbot", "YouBot",
)  # fmt: skip
TOKENS = {agent.lower(): agent for agent in SEARCH + AI}
UNKNOWN = dict.fromkeys(TOKENS.values(), "unknown")
TRIED_RULES = 50  # the shortest of each kind, which reach the furthest


@lru_cache(maxsize=16)
def agent_access(body: bytes) -> tuple[dict[str, str], list[str]]:
    """Each agent's access, and the agents that the file names."""
    groups, _ = read_groups(body, {*TOKENS, "*"})
    access = {token: _access(group.rules) for token, group in groups.items()}
    by_agent = {agent: access.get(token) or access.get("*", "all") for token, agent in TOKENS.items()}
    return by_agent, [agent for token, agent in TOKENS.items() if token in groups]


def _access(rules: list[Rule]) -> str:
    """A rule counts only if it decides for some path, so a path after each is tried."""
    paths = ["/", "/x"]
    for kind in (True, False):
        patterns = [pattern for pattern, allows, _ in rules if allows is kind][-TRIED_RULES:]
        paths += [_path_for(pattern) for pattern in patterns]
    answers = {deciding_rule(rules, path)[1] for path in paths if path != "/robots.txt"}
    return "some" if len(answers) > 1 else "all" if True in answers else "none"


def _path_for(pattern: str) -> str:
    return "/" + pattern.removesuffix("$").replace("*", "x").removeprefix("/")
