"""Small sites written for the tests: each has parts that must be kept and parts that must not."""

SENTENCES = [
    "The harbour reopened on Monday after three weeks of repairs to the northern sea wall.",
    "Engineers said that the storm had moved several blocks, each weighing more than four tonnes.",
    "Ferries will run on a reduced timetable until the dredging of the channel is finished.",
    "The council has asked the government to cover half of the cost, which is still being counted.",
    "Fishing crews, who had to land their catch forty miles away, welcomed the decision.",
    "A second stage of the work, raising the wall by a metre, is planned for next summer.",
]
MENU = "".join(
    f'<li><a href="/{n}">{n.title()} section</a></li>' for n in ("home", "world", "sport", "money")
)
NOISE = ("Sport section", "All rights reserved", "Ten gadgets")


def prose(count=3, start=0):
    """Paragraphs of two sentences each."""
    pairs = ((SENTENCES[n % 6], SENTENCES[(n * 2 + 1) % 6]) for n in range(start, start + count))
    return "".join(f"<p>{first} {second}</p>" for first, second in pairs)


def page(main, *, title="Harbour reopens", head=""):
    """`main` with a menu, a sidebar and a footer around it."""
    return f"""<!doctype html><html lang="en"><head><title>{title} | Coast Post</title>{head}</head><body>
    <header><a href="/">Coast Post</a><nav><ul>{MENU}</ul></nav></header>
    <main>{main}</main>
    <aside class="sidebar"><h3>Popular</h3><ul><li><a href="/a">Ten gadgets for the winter</a></li>
    <li><a href="/b">Where to eat this weekend</a></li></ul></aside>
    <footer><p>© Coast Post. All rights reserved.</p><a href="/privacy">Privacy</a></footer></body></html>"""


def article(middle="", end="", **options):
    """With a box in it, so that the model chooses its content."""
    story = f"<h1>Harbour reopens</h1><div>{prose()}</div>{middle}{prose(3, 3)}{end}"
    return page(f"<article>{story}</article>", **options)


def plain_article():
    return article().replace("<div>", "").replace("</div>", "")


#: For each language: the charset of its day, a headline, paragraphs, menu entries, teasers and a footer.
OLD_NEWS = {
    "zh": (
        "gb2312",
        "市图书馆新馆下月开放",
        [
            "本报讯 记者昨日从市文化局获悉，历时三年建设的市图书馆新馆将于下月一日正式向读者开放，"
            "首批上架图书约八十万册。",
            "据介绍，新馆位于城东新区，建筑面积四万平方米，设有少儿阅览室、古籍修复中心和二十四小时自助借还区。",
            "“老馆的座位一直不够用。”一位负责人说，新馆的阅览座位增加到三千个，周末还将延长开放时间。",
            "原有借书证可以继续使用。",
        ],
        ["首页", "国内", "国际", "财经", "体育", "娱乐"],
        ["冬季供暖时间将提前五天", "地铁三号线年底试运行", "本周蔬菜价格小幅回落"],
        "版权所有 未经授权禁止转载 联系我们",
    ),
    "ru": (
        "windows-1251",
        "В городе откроется новая библиотека",
        [
            "Новое здание городской библиотеки примет первых читателей в начале следующего месяца, сообщили в"
            " управлении культуры. Строительство продолжалось три года.",
            "На полках разместят около восьмисот тысяч книг. В здании предусмотрены детский зал, мастерская"
            " реставрации и круглосуточный пункт возврата.",
            "«В старом здании всегда не хватало мест», — отметили в управлении, добавив, что по выходным залы"
            " будут работать дольше.",
            "Прежние читательские билеты останутся в силе.",
        ],
        ["Главная", "Политика", "Экономика", "Спорт", "Погода", "Архив"],
        ["Отопление включат раньше срока", "Третью линию метро запустят зимой", "Овощи подешевели за неделю"],
        "Все права защищены. При перепечатке ссылка обязательна.",
    ),
    "pl": (
        "iso-8859-2",
        "Nowa biblioteka ruszy w przyszłym miesiącu",
        [
            "Nowy gmach biblioteki miejskiej przyjmie pierwszych czytelników na początku przyszłego miesiąca,"
            " poinformował wydział kultury. Budowa trwała trzy lata.",
            "Na półki trafi około ośmiuset tysięcy książek. W budynku znajdą się czytelnia dla dzieci,"
            " pracownia konserwacji oraz całodobowa wrzutnia.",
            "W starej siedzibie zawsze brakowało miejsc, przyznają urzędnicy i zapowiadają, że w weekendy"
            " czytelnie będą otwarte dłużej.",
            "Dotychczasowe karty zachowają ważność.",
        ],
        ["Start", "Kraj", "Świat", "Gospodarka", "Pogoda", "Archiwum"],
        ["Kaloryfery zagrzeją wcześniej", "Trzecia linia metra już zimą", "Warzywa znów potaniały"],
        "Wszelkie prawa zastrzeżone. Kopiowanie zabronione.",
    ),
    "el": (
        "iso-8859-7",
        "Ανοίγει η νέα δημοτική βιβλιοθήκη",
        [
            "Το νέο κτίριο της δημοτικής βιβλιοθήκης θα υποδεχθεί τους πρώτους αναγνώστες στις αρχές του"
            " επόμενου μήνα, ανακοίνωσε ο δήμος. Η κατασκευή κράτησε τρία χρόνια.",
            "Στα ράφια θα τοποθετηθούν περίπου οκτακόσιες χιλιάδες βιβλία. Το κτίριο διαθέτει παιδικό τμήμα,"
            " εργαστήριο συντήρησης και θυρίδα επιστροφών.",
            "Στο παλιό κτίριο οι θέσεις δεν έφταναν ποτέ, λένε οι υπεύθυνοι, και τα Σαββατοκύριακα οι"
            " αίθουσες θα μένουν ανοιχτές περισσότερο.",
            "Οι παλιές κάρτες εξακολουθούν να ισχύουν.",
        ],
        ["Αρχική", "Πολιτική", "Οικονομία", "Αθλητικά", "Καιρός", "Αρχείο"],
        ["Νωρίτερα φέτος η θέρμανση", "Τον χειμώνα η τρίτη γραμμή του μετρό", "Φθηνότερα τα λαχανικά"],
        "Απαγορεύεται η αναδημοσίευση χωρίς άδεια.",
    ),
}


def old_news(language, layout):
    """A news page from before HTML5, as bytes. `layout` is "cells", "rows" or "boxes"."""
    charset, headline, paragraphs, menu, teasers, footer = OLD_NEWS[language]
    across = " | ".join(f'<a href="/{n}.htm">{entry}</a>' for n, entry in enumerate(menu))
    down = "".join(f'<tr><td><a href="/{n}.htm">{entry}</a></td></tr>' for n, entry in enumerate(menu))
    others = "".join(f'<a href="/n{n}.htm">{teaser}</a> 12.03<br>' for n, teaser in enumerate(teasers))
    with_breaks, with_tags = "<br><br>".join(paragraphs), "<p>" + "<p>".join(paragraphs)
    body = {
        "cells": f"""<table width=780><tr><td colspan=3>{across}</td></tr><tr><td><table>{down}</table></td>
            <td valign=top><font size=4><b>{headline}</b></font><br><br><font size=2>{with_breaks}</font></td>
            <td>{others}</td></tr><tr><td colspan=3><font size=1>© 2009 {footer}</font></td></tr></table>""",
        "rows": f"""<center><table><tr><td>{across}</td></tr><tr><td class=t1><b>{headline}</b></td></tr>
            <tr><td class=t2>{with_tags}</td></tr><tr><td>{others}</td></tr>
            <tr><td class=t3>© 2009 {footer}</td></tr></table></center>""",
        "boxes": f"""<div id=a>{across}</div><div id=b><div class=k1><h2>{headline}</h2>
            <div class=k2>{"<br>".join(paragraphs)}</div></div><div class=k3>{others}</div></div>
            <div id=c>© 2009 {footer}</div>""",
    }[layout]
    head = f'<meta http-equiv=Content-Type content="text/html; charset={charset}"><title>{headline}</title>'
    return f"<html><head>{head}</head><body>{body}</body></html>".encode(charset, "xmlcharrefreplace")


def _repeated(piece, size):
    return "".join(piece.format(n) for n in range(size // len(piece.format(10_000))))


#: For each shape, a page of about the given number of bytes. 3 MB is 100,000 rows or nested elements.
LARGE_PAGES = {
    "article": lambda size: article(
        _repeated("<h2>Part {0}</h2>" + prose(4) + '<a href="/{0}">Map</a>', size)
    ),
    "table rows": lambda size: article(f"<table>{_repeated('<tr><td>Quay {0}<td>{0} t', size)}</table>"),
    "nested elements": lambda size: article(_repeated('<div class="level"><i>{0}</i>', size)),
    "posts": lambda size: page(
        _repeated("<div class=post><div class=author>gull{0}</div><p>{0}. " + SENTENCES[0] + "</div>", size)
    ),
}
