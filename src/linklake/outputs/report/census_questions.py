"""What the report and the notebook ask of a census. Each name is a column of sql/census_answers.sql."""

from typing import NamedTuple


class Question(NamedTuple):
    title: str
    among: str  # the denominator: what follows "Of the 40 domains"
    about: str = ""


READ = "that are live, with a start page that could be read"
SEVERAL = "A domain may have several, or none that is recognised."
QUESTIONS = {
    "states": Question("How many are alive", "that were visited"),
    "failures": Question("Why the rest are not", "that were visited and are not live"),
    "platforms": Question("Content systems and shops", READ, SEVERAL),
    "servers": Question("Servers, CDNs and hosting", READ, SEVERAL),
    "trackers": Question("Analytics, advertising and consent", READ, SEVERAL),
    "other_technologies": Question("Other technologies", READ, SEVERAL),
    "agents": Question(
        "Agents that are blocked",
        "that are live or blocked, with a robots.txt that was read or is known to be absent",
        "These shut the agent out of the whole site, by name or with all robots.",
    ),
    "third_parties": Question("Most embedded third parties", READ, "These load something from that domain."),
    "https": Question("https", "that are live", "By the address at which the start page ends."),
    "certificates": Question("Certificates", "that showed a certificate and have not moved"),
    "issuers": Question("Certificate issuers", "that are live, with a known issuer"),
    "languages": Question("Languages", "that are live, with a start page in a known language"),
    "llms_txt": Question("llms.txt", "that are live, and whose answer tells"),
    "security_txt": Question("security.txt", "that are live, and whose answer tells"),
}
# The categories of technology that compete with each other.
MARKETS = {
    "platforms": ("content system", "shop", "site builder", "site generator", "documentation", "forum"),
    "servers": ("server", "CDN", "hosting"),
    "trackers": ("analytics", "advertising", "tag manager", "marketing", "consent"),
}
