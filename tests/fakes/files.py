"""Builds small PDFs, Word files and workbooks, as their programs would save them."""

import io
import zipfile
from html import escape
from textwrap import wrap

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from bot.events import Attachment

OFFICE = "http://schemas.openxmlformats.org"
RELATIONS = f"{OFFICE}/officeDocument/2006/relationships"


def attached(name, data):
    async def fetch():
        return data.encode() if isinstance(data, str) else data

    return Attachment(name, len(data), fetch)


def pdf(*pages, password=None):
    """A page with no text is as a scanned one. An empty password only forbids printing."""
    writer = PdfWriter()
    font = _dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for text in pages:
        page, stream = writer.add_blank_page(612, 792), DecodedStreamObject()
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        lines = (f"<{line.encode('latin-1', 'replace').hex()}> Tj T*" for line in wrap(text, 90))
        stream.set_data(f"BT /F1 10 Tf 12 TL 50 750 Td {' '.join(lines)} ET".encode())
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def handbook(leave="Parental leave lasts nineteen weeks, on full pay."):
    """Page 14 is about parental leave, and page 3 about expenses."""
    pages = [f"Chapter {number} describes the office and its habits." for number in range(1, 21)]
    pages[2], pages[13] = "Expenses are repaid through Zephyrpay within a month.", leave
    return pdf(*pages)


def docx(*blocks):
    """A block is a paragraph, a heading that starts with "# ", or a table as a list of rows."""

    def paragraph(text):
        style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' * text.startswith("# ")
        return f"<w:p>{style}<w:r><w:t>{escape(text.removeprefix('# '))}</w:t></w:r></w:p>"

    def table(rows):
        cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
        return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"

    body = "".join(paragraph(block) if isinstance(block, str) else table(block) for block in blocks)
    opening = f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main">'
    return zipped({"word/document.xml": f"{opening}<w:body>{body}</w:body></w:document>"})


def xlsx(hidden=(), **sheets):
    """A row is a list of values, or a dict of texts by their cells' names."""

    def cells(row):
        if isinstance(row, dict):
            return "".join(cell(text).replace("<c", f'<c r="{name}"') for name, text in row.items())
        return "".join(map(cell, row))

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    parts, listed, links = {}, "", ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        data = "".join(f"<row>{cells(row)}</row>" for row in rows)
        parts[f"xl/worksheets/{number}.xml"] = (
            f"<worksheet><sheetData>{data}</sheetData></worksheet>"
        )
        state = "hidden" if name in hidden else "visible"
        listed += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="r{number}"/>'
        links += _link(f"r{number}", "worksheet", f"worksheets/{number}.xml")
    book = f'<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    parts["_rels/.rels"] = (
        f"<Relationships>{_link('r1', 'officeDocument', 'xl/workbook.xml')}</Relationships>"
    )
    return zipped(parts | {"xl/workbook.xml": book})


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def _link(key, kind, target):
    return f'<Relationship Id="{key}" Type="{RELATIONS}/{kind}" Target="{target}"/>'


def _dictionary(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )
