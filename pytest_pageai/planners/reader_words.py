"""The built-in reader's vocabulary, as regular expressions."""

import re

from .reader_text import SET_ASIDE


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True)).replace('_', '[ -]?')})"


def _has_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\s(]){_any_of(words)}(?![^\s,.!?)])", re.IGNORECASE)


CLICK = _any_of("click left_click single_click tap press hit push")
DOUBLE_CLICK, RIGHT_CLICK = _any_of("double_click double_tap"), "right[ -]?click"
HOVER = r"(?:hover(?: (?:the )?(?:mouse|cursor|pointer))?|mouse(?= ?over)|move (?:the )?(?:mouse|cursor|pointer))"
TYPE = _any_of("type type_in enter input write put insert key_in paste fill_in fill")
FILL = _any_of("fill fill_in fill_out populate complete")
SET = _any_of("set change update")
SELECT = _any_of("select choose pick")
TICK, UNTICK = _any_of("tick tick_off check check_off mark"), _any_of("un_tick un_check de_select un_select")
TURN_ON, TURN_OFF = _any_of("enable turn_on switch_on toggle_on"), _any_of("disable turn_off switch_off toggle_off")
CLEAR = _any_of("clear clear_out empty")
OPEN = _any_of("open open_up go_to navigate_to browse_to head_to visit load")
UPLOAD = _any_of("upload attach")
VERB = re.compile(
    "(?:"
    + "|".join([CLICK, DOUBLE_CLICK, RIGHT_CLICK, HOVER, TYPE, FILL, SET, SELECT, TICK, UNTICK, TURN_ON, TURN_OFF])
    + f"|{CLEAR}|{OPEN}|{UPLOAD}|"
    + _any_of(
        "go replace navigate toggle turn switch follow expand scroll wait reload refresh accept confirm dismiss cancel"
    )
    + r")(?=[ :]|\Z)",
    re.IGNORECASE,
)
COURTESY = re.compile(
    r"(?:(?:please|kindly|now|next|first|also|just|simply|go ahead|let['’]s|(?:can|could|would|will) you|I) )+",
    re.IGNORECASE,
)

TEXT_FIELDS = frozenset({"textbox", "searchbox", "spinbutton", "combobox"})
LISTS = frozenset({"combobox", "listbox"})
BOXES = frozenset({"checkbox", "switch", "menuitemcheckbox"})
RADIOS = frozenset({"radio", "menuitemradio"})
CHOICES = RADIOS | {"option", "menuitem", "tab", "treeitem"}
PRESSED = BOXES | CHOICES | {"button", "link", "clickable"}
TEXTS = frozenset({"text", "heading", "img"})
GROUPS = frozenset({"group", "radiogroup", "menu", "tablist"})

_ROLES_BY_WORDS = {
    "button btn": {"button"},
    "link hyperlink": {"link"},
    "tab": {"tab"},
    "icon": {"button", "link", "clickable", "img"},
    "menu": {"button", "link", "clickable", "menuitem"} | LISTS | GROUPS,
    "menu_item menu_option menu_entry item": CHOICES | {"menuitemcheckbox", "link"},
    "option": CHOICES | BOXES,
    "check_box tick_box": BOXES,
    "switch toggle": BOXES | {"button"},
    "radio radio_button radio_option": RADIOS,
    "group radio_group radio_buttons options": GROUPS,
    "field input input_field form_field": TEXT_FIELDS | LISTS | {"file"},
    "box": TEXT_FIELDS | LISTS | BOXES,
    "text_box text_field text_area text_input input_box search_box search_field bar": TEXT_FIELDS,
    "drop_down drop_down_list drop_down_menu select select_box list list_box combo_box picker selector": LISTS,
    "heading title": {"heading"},
    "image picture": {"img"},
    "text": {"text"},
}
ROLE_WORDS = {_any_of(words): frozenset(roles) for words, roles in _ROLES_BY_WORDS.items()}
CALLED = _any_of(
    "labelled labeled named called titled that_says saying with_text with_the_text with_the_label for next_to"
)

KEY = (
    rf"(?:{_any_of('ctrl control cmd command meta alt shift')} ?[+-] ?)*(?:"
    + _any_of("enter return tab escape esc space space_bar backspace delete del home end page_up page_down")
    + r"|(?:arrow ?)?(?:up|down|left|right)(?: arrow)?|f[1-9]|f1[0-2]|[a-z0-9/?])"
)
RANDOM_EMAIL = re.compile(
    r"(?:an? )?(?:new )?(?:random|randomi[sz]ed|randomly generated|unique) e-?mail(?: address)?"
    rf"(?: (?:based on|from) (?P<base>\S+@\S+|{SET_ASIDE}))?",
    re.IGNORECASE,
)

# Words without quotes may be no name or value at all, but a condition, a description or a step that has no rule.
_LOGIC = (
    r"if unless when whenever until while once twice thrice times again only not no never don['’]t dont without "
    "except but or otherwise else either instead rather after before because so should must each every any "
    "whichever whatever that which it them they is are"
)
NOT_ONLY_A_NAME = _has_word(f"{_LOGIC} with as to for in on from of using via verify check ensure expect assert")
HAS_LOGIC = _has_word(_LOGIC)
DESCRIBES = _has_word(
    f"{_LOGIC} a an the some my your his her their our its this these those same something anything nothing random "
    "valid invalid wrong correct incorrect unique fake dummy sample arbitrary appropriate suitable current previous "
    r"today tomorrow yesterday now next last ago \w+['’]s blank empty spaces whitespace characters chars letters "
    "digits words text value values data details credentials long short gibberish please slowly quickly"
)
LINKS_WORDS = _has_word("to in into on at by for from of with as using via")
