"""Tells a link that logs out, by its URL or by its text. A page about logging out is none."""

import re

WORD = r"(log|sign)[-_ ]?(out|off)|abmelden|ausloggen|d[eé]conne(xion|cter)|uitloggen|cerrar[-_ ]sesi[oó]n"
BEFORE = r"((do|user|customer|member|account|admin|auth|sso)[-_]?)?"
AFTER = r"([-_]?(all|everywhere|now|user))?"
LOGOUT_URL = re.compile(
    rf"([/?&=.:]|%3A){BEFORE}({WORD}){AFTER}(\.\w+)?(?=[/?&=;]|$)|/sessions?/(destroy|delete|end)\b", re.I
)
# For DuckDB, whose \PL is any character but a letter.
LOGOUT_TEXT = rf"(?i)\PL*(se )?({WORD})( (of|from) .{{1,30}}| everywhere| now| here)?( ?\(.*\))?\PL*"
