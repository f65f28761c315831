"""Writers of the PDFs, Office files and scans that tests and benchmarks read."""

import io
import random
import zipfile

VOCABULARY = """river harbour lantern market copper meadow signal winter garden engine travel letter island
the of and to in is that with for on measured quickly between several northern ordinary"""
WORDS = VOCABULARY.split()


def prose(words, seed=0):
    return " ".join(random.Random(seed).choices(WORDS, k=words)).capitalize() + "."


def rows(count, seed=0):
    pick = random.Random(seed)
    body = [[f"Item {n}", pick.choice(WORDS), f"{pick.randrange(10**6):,}"] for n in range(1, count + 1)]
    return [["Name", "Kind", "Amount"], *body]


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def zipped(files):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)

    return saved(save)


def docx(sections=1):
    from docx import Document

    document = Document()
    document.core_properties.title = "Harbour report"
    document.core_properties.author = "Port office"
    for number in range(1, sections + 1):
        document.add_heading(f"Section {number}", 1)
        document.add_paragraph(prose(80, number)).add_run(" 重要结论").bold = True
        document.add_paragraph("First point", style="List Bullet")
        table = document.add_table(0, 3)
        for row in rows(3, number):
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    return saved(document.save)


def pptx(slides=2):
    from pptx import Presentation

    deck = Presentation()
    for number in range(1, slides + 1):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = f"Topic {number}"
        slide.placeholders[1].text = prose(12, number) + "\n" + prose(9, -number)
        slide.notes_slide.notes_text_frame.text = f"Say this on slide {number}"
    return saved(deck.save)


def xlsx(sheets):
    """`sheets` maps names to rows."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    return saved(book.save)


def odt(body, styles=""):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    office = f'xmlns:office="{space}:office:1.0"'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f'<office:document-content {office} xmlns:text="{space}:text:1.0" '
            f'xmlns:style="{space}:style:1.0"><office:automatic-styles>{styles}</office:automatic-styles>'
            f"<office:body><office:text>{body}</office:text></office:body></office:document-content>",
            "meta.xml": f'<office:document-meta {office} xmlns:dc="http://purl.org/dc/elements/1.1/">'
            "<office:meta><dc:title>Minutes &amp; notes</dc:title></office:meta></office:document-meta>",
        }
    )


def epub(body):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/'
            'elements/1.1/"><dc:title>A small book</dc:title></metadata><manifest>'
            '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="one"/></spine></package>',
            "one.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def paragraph(markup, size=10, font="Helvetica", **style):
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.pdfbase import cidfonts, pdfmetrics
    from reportlab.platypus import Paragraph

    if font == "STSong-Light":  # Chinese, with the font left out of the file.
        pdfmetrics.registerFont(cidfonts.UnicodeCIDFont(font))
        style["wordWrap"] = "CJK"
    style = {"leading": size * 1.2, "spaceAfter": 8} | style
    return Paragraph(markup, ParagraphStyle("", fontName=font, fontSize=size, **style))


# Each stroke is a list of x and y on a grid of ten by ten.
_STROKES = {
    "中": [[1.5, 3, 1.5, 7.5, 8.5, 7.5, 8.5, 3], [1.5, 3.7, 8.5, 3.7], [5, 10, 5, 0]],
    "山": [[1.3, 7.5, 1.3, 1, 8.7, 1], [8.7, 7.5, 8.7, 0], [5, 10, 5, 1]],
    "工": [[1.3, 8.5, 8.7, 8.5], [5, 8.5, 5, 1], [0.5, 1, 9.5, 1]],
    "厂": [[9.5, 9, 2, 9, 2, 4.5, 1.6, 2, 0.6, 0]],
    "十": [[0.5, 5.7, 9.5, 5.7], [5, 10, 5, 0]],
    "月": [
        [0.8, 0, 2, 2, 2.5, 4.5, 2.5, 9.3, 8, 9.3, 8, 0.3, 6, 0.3],
        [2.5, 6.5, 8, 6.5],
        [2.4, 3.7, 8, 3.7],
    ],
    "日": [[2, 0, 2, 9, 8, 9, 8, 0], [2, 5, 8, 5], [2, 1, 8, 1]],
    "开": [[1, 9, 9, 9], [0.5, 5, 9.5, 5], [3.3, 9, 3.3, 4.5, 2.6, 2, 1, 0], [6.9, 9, 6.9, 0]],
}


def stroked(characters):
    """A line of Chinese drawn stroke by stroke, since a machine may have no font for it."""
    from reportlab.graphics.shapes import Drawing, Group, PolyLine

    line = Drawing(11 * len(characters), 14)
    for place, character in enumerate(characters):
        strokes = (PolyLine(points, strokeWidth=0.8) for points in _STROKES[character])
        line.add(Group(*strokes, transform=(1, 0, 0, 1, 11 * place, 0)))
    return line


def heading(text, size=15):
    return paragraph(text, size, "Helvetica-Bold", spaceBefore=10, keepWithNext=True)


def pdf_table(cells, ruled=True, widths=None):
    from reportlab.platypus import Table

    style = [("FONT", (0, 0), (-1, 0), "Helvetica-Bold"), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    if ruled:
        style.append(("GRID", (0, 0), (-1, -1), 0.5, "black"))
    return Table(cells, widths, style=style, spaceAfter=12)


def pdf(story, *, columns=1, header="", **options):
    """Lays out reportlab flowables. A `header` runs over every page, with page numbers at the foot."""
    from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate

    def decorate(canvas, document):
        if header:
            canvas.setFont("Helvetica-Bold", 12)
            canvas.drawString(72, 805, header)
            canvas.setFont("Helvetica", 9)
            canvas.drawString(280, 36, f"Page {document.page}")

    def save(buffer):
        width = 460 / columns
        frames = [Frame(66 + column * (width + 6), 72, width, 700) for column in range(columns)]
        templates = [PageTemplate(frames=frames, onPage=decorate)]
        BaseDocTemplate(buffer, pageTemplates=templates, **options).build(list(story))

    return saved(save)


def report_pdf(pages=3):
    from reportlab.platypus import PageBreak

    story = []
    for number in range(1, pages + 1):
        story += [heading(f"Section {number}"), *(paragraph(prose(90, number * 9 + n)) for n in range(4))]
        story += [pdf_table(rows(6, number)), PageBreak()]
    return pdf(story, header="Harbour authority", title="Harbour report", author="Port office")


def drawn_pdf(*pages):
    """Each page is a function that draws on a reportlab canvas."""
    from reportlab.pdfgen.canvas import Canvas

    def save(buffer):
        canvas = Canvas(buffer)
        for draw in pages:
            draw(canvas)
            canvas.showPage()
        canvas.save()

    return saved(save)


def written_pdf(content, *font):
    """One page, written out by hand. `font` is the objects from number 5 on: dictionaries, or streams."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        content,
        *font,
    ]
    parts = [
        item if item[:2] == "<<" else f"<</Length {len(item)}>>stream\n{item}\nendstream" for item in objects
    ]
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(parts, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def scan(document, dpi=200):
    """The first page of a PDF as a scanner would give it: tilted, blurred and compressed."""
    import pypdfium2
    from PIL import Image, ImageFilter

    with pypdfium2.PdfDocument(document) as source:
        page = source[0].render(dpi / 72).to_pil().convert("L")
    page = page.rotate(0.6, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.6))
    return saved(lambda buffer: page.save(buffer, "JPEG", quality=50))


def scanned_page(picture):
    """A page for `drawn_pdf` that holds nothing but a picture."""
    from reportlab.lib.utils import ImageReader

    return lambda canvas: canvas.drawImage(ImageReader(io.BytesIO(picture)), 0, 0, 595, 842)
