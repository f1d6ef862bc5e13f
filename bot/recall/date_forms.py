"""The ways to write a date, in folded spelling, in the languages that recall recognises."""

import re


def _numbered(names: str, first: int = 0) -> dict[str, int]:
    groups = enumerate(names.split(","), first)
    return {name.replace("_", " "): number for number, group in groups for name in group.split()}


def _any_of(names: dict[str, int]) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


MONTHS = _numbered(
    """january jan enero janvier januar janeiro, february feb febrero fevrier februar fevereiro,
    march mar marzo mars marz marco, april apr abril avril, may mayo mai maio,
    june jun junio juin juni junho, july jul julio juillet juli julho, august aug agosto aout,
    september sept sep septiembre septembre setembro, october oct octubre octobre oktober outubro,
    november nov noviembre novembre novembro, december dec diciembre decembre dezember dezembro""",
    first=1,
)
WEEKDAYS = _numbered(
    """monday lunes lundi montag понедельник 月曜日 月曜 周一 星期一 월요일,
    tuesday martes mardi dienstag вторник 火曜日 火曜 周二 星期二 화요일,
    wednesday miercoles mercredi mittwoch среду 水曜日 水曜 周三 星期三 수요일,
    thursday jueves jeudi donnerstag четверг 木曜日 木曜 周四 星期四 목요일,
    friday viernes vendredi freitag пятницу 金曜日 金曜 周五 星期五 금요일,
    saturday sabado samedi samstag субботу 土曜日 土曜 周六 星期六 토요일,
    sunday domingo dimanche sonntag воскресенье 日曜日 日曜 周日 星期天 일요일"""
)
DAYS_BACK = _numbered(
    """earlier_today this_morning,
    yesterday last_night ayer anoche hier_soir gestern ontem ieri вчера 昨日 昨夜 昨天 昨晚 어제,
    day_before_yesterday anteayer avant-hier vorgestern позавчера 一昨日 おととい 前天 그저께"""
)
TODAY = re.compile(
    r"\b(?:earlier )?(?:today|tonight|hoy|hoje|heute|oggi|aujourd'hui|сегодня)\b|今日|今天|오늘",
    re.IGNORECASE,
)
"""No date in a message, where it is mostly small talk: "How are you today?"."""
UNIT_NAMES = ("day", "week", "month", "year")
UNITS = _numbered(
    """day days dia dias jour jours tag tagen giorno giorni день дня дней 天 日 일,
    week weeks semana semanas semaine semaines woche wochen settimana settimane неделю недели недель
    周 週 週間 星期 个星期 주 주일,
    month months mes meses mois monat monaten mese mesi месяц месяца месяцев 个月 個月 ヶ月 か月
    カ月 달 개월,
    year years ano anos an ans jahr jahren anno anni год года лет 年 년"""
)
LAST_UNIT = _numbered(
    """last_week semana_pasada semaine_derniere letzte_woche semana_passada прошлой_неделе
    先週 上周 上星期 지난주 지난_주,
    last_month mes_pasado mois_dernier letzten_monat mes_passado прошлом_месяце 先月 上个月 지난달,
    last_year ano_pasado annee_derniere letztes_jahr ano_passado прошлом_году 去年 작년""",
    first=1,
)
NUMBERS = _numbered(
    """a an one un una une um uma einem einer один одну 一 한,
    two couple_of couple dos dois duas deux zwei due два две 二 两 兩 두,
    three few tres trois drei tre три 三 세, four cuatro quatro quatre vier четыре 四 네,
    five cinco cinq funf пять 五, six seis sechs шесть 六, seven siete sete sept sieben семь 七,
    eight ocho oito huit acht восемь 八, nine nueve nove neuf neun девять 九,
    ten diez dez dix zehn десять 十, eleven 十一, twelve 十二""",
    first=1,
)
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
THIRDS = _numbered(
    "early beginning_of start_of 初 上旬, mid middle_of 中旬, late end_of 底 末 下旬"
)

_MONTH = rf"(?P<month>{_any_of(MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_THEN_YEAR = rf"(?:,? ?(?:of |de )?{_YEAR})"
_THIRD = rf"(?P<third>{_any_of(THIRDS)})"
_TO = (
    r" ?(?:to|until|till|through|thru|bis(?: zum)?|hasta(?: el)?|ate|al?|au|до|по"
    r"|[-–~到至]|から|부터) ?"
)
_THEN_DAY = (
    rf"(?:(?:{_TO}| and )(?:the )?(?P<last_day>\d\d?)(?:st|nd|rd|th|[日号일]|\b)(?![月월:]))"
)
_AMOUNT = rf"(?P<count>\d{{1,3}}|{_any_of(NUMBERS)}) ?(?P<unit>{_any_of(UNITS)})"
_SINCE = r"(?:since|desde(?: el)?|depuis(?: le)?|seit(?: dem)?|начиная с|自从?)"
_CALENDAR_FORMS = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
    rf"(?P<day>\d\d?)(?P<either_order>[-/.])(?P<month>\d\d?)[-/.]{_YEAR}",
    rf"(?:{_YEAR}[年년]的? ?)?(?P<month>\d\d?|十[一二]?|[一二三四五六七八九])[月월]份? ?"
    rf"(?:(?P<day>\d\d?)[日号일]{_THEN_DAY}?|{_THIRD})?",
    rf"{_DAY}\.? ?(?:of |de )?{_MONTH}{_THEN_YEAR}?",
    rf"{_MONTH} (?:the )?{_DAY}{_THEN_DAY}?{_THEN_YEAR}?",
    rf"(?:(?:in|during) )?{_THIRD}[ -]{_MONTH}{_THEN_YEAR}?",
    rf"{_MONTH}{_THEN_YEAR}",
    rf"(?P<season>{_any_of(SEASONS)}){_THEN_YEAR}",
    rf"(?P<lead>in|during|of|last|from|between|{_SINCE}|en|im|em|von|de)[ -]{_MONTH}",
    rf"(?:in|during|last|this|over)(?: the)? (?P<season>{_any_of(SEASONS)})\b",
    rf"(?P<lead>in|during|of|{_SINCE}|en|im|em) {_YEAR}",
)
_RELATIVE_FORMS = (
    rf"(?P<days_back>{_any_of(DAYS_BACK)})",
    rf"(?:last |上|先週の?|지난주 ?)?(?P<weekday>{_any_of(WEEKDAYS)})",
    r"(?:last|this past|at the|over the) (?P<weekend>weekend)",
    rf"(?P<rolling>(?:last|past) |最近|过去|過去|지난 ){_AMOUNT}",
    r"(?P<rolling>past) (?P<unit>day|week|month|year)",
    rf"(?P<last>{_any_of(LAST_UNIT)})",
    r"this (?P<this>week|month|year)",
    rf"{_AMOUNT} ?(?:ago|atras|fa|назад|[之以]?前|전)",
    rf"(?:hace|ha|il y a|vor) {_AMOUNT}",
    r"(?P<unit>неделю|месяц|год) назад",
)

CALENDAR = [re.compile(rf"(?<![a-z0-9]){form}") for form in _CALENDAR_FORMS]
RELATIVE = [re.compile(rf"(?<![a-z0-9]){form}(?![a-z])") for form in _RELATIVE_FORMS]
BARE_MONTH = re.compile(rf"(?:{_TO}| and )(?P<date>{_MONTH})")
"""A month by itself is a date only at the end of a span: "may" and "march" are also verbs."""
RANGE = re.compile(rf"(?:{_TO})(?:the |le |el )?")
BETWEEN = re.compile(r"\b(?:between|entre|zwischen) (?:the |le |el |dem )?$")
AND = re.compile(r" ?(?:and|y|et|e|und) (?:the |le |el |dem )?")
SINCE_BEFORE = re.compile(rf"(?<![a-z]){_SINCE} ?(?:the )?$")
SINCE_AFTER = re.compile(r" ?(?:以来|以降|から|부터|이후|onwards?\b)")

_FRENCH = re.compile(r"\b(?:qu|que|quoi|qui|est|je|j|nous|vous|on|ai|avons|dit|le|la|les|moi|d)\b")
_SPELLINGS = {"하루 전": "1일 전", "이틀 전": "2일 전", "사흘 전": "3일 전", "나흘 전": "4일 전"}


def respelled(folded: str) -> str:
    """Rewrite the dates that no form fits. "Hier" is yesterday in French, and "here" in German."""
    if "hier" in folded and _FRENCH.search(folded):
        folded = re.sub(r"(?<!avant-)\bhier\b(?: soir| matin)?", "yesterday", folded)
    for written, plain in _SPELLINGS.items():
        folded = folded.replace(written, plain)
    return folded
