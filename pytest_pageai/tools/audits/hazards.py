"""Links that would change something if they were fetched, as far as their words tell."""

import re
from urllib.parse import unquote, urlsplit

_LEAVES = (
    r"(?:log|sign) ?(?:me )?(?:out|off)|(?:end|close|kill) session|abmeld\w*|ausloggen|uitloggen|afmelden"
    r"|d[eé]connexion|d[eé]connecter|cerrar sesi[oó]n|salir|sair|esci|wyloguj|logga ut|выйти|выход"
)
_DESTROYS = (
    r"del|delete|remove|destroy|erase|purge|trash|discard|unsubscribe|deactivate|disable|disconnect|revoke|cancel"
    r"|(?<!password )reset(?! (?:\w+ )?password)|close (?:\w+ )?account"
    r"|terminate|wipe|clear|empty|unlink|unfollow|l(?:ö|oe)schen|entfernen|supprimer|eliminar|borrar|excluir|elimina"
    r"|verwijder(?:en)?|удалить"
)
_WITHOUT_SPACES = r"ログアウト|削除|退出|登出|注销|删除|刪除|로그아웃|삭제"
_ANYWHERE = re.compile(rf"\b(?:{_LEAVES}|{_DESTROYS})\b|logout|\bdelete|{_WITHOUT_SPACES}")
_COMMAND = re.compile(rf"(?:{_DESTROYS})\b|.*(?:\b(?:{_LEAVES}|löschen)\b|{_WITHOUT_SPACES})")
_MOST_WORDS = 4  # more make a title, such as "how-to-remove-a-stain", of which only the first word counts


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))).lower()


def url_may_act(url: str) -> bool:
    parts = urlsplit(url)
    pieces = [_words(piece) for piece in re.split(r"[/&=;]", unquote(f"{parts.path}/{parts.query}"))]
    return any((_ANYWHERE.search if len(piece.split()) <= _MOST_WORDS else _ANYWHERE.match)(piece) for piece in pieces)


def text_may_act(text: str) -> bool:
    return _COMMAND.match(_words(text)) is not None
