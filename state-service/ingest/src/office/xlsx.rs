//! Excel workbooks. Cells are read one by one, so the space between them costs nothing.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufReader, Read, Seek},
    path::Path,
};

use calamine::{Data, DataRef, ExcelDateTime, Reader, Xlsx, XlsxError};

use super::{
    Package, Relationships,
    xml::{self, NodeExt},
};
use crate::{
    ConvertError, Place,
    error::Result,
    output::Output,
    sheet::{self, Row},
};

const SECONDS_A_DAY: f64 = 86_400.0;

pub fn write(
    input: &Path,
    package: &mut Package,
    main_part: &str,
    output: &mut Output,
) -> Result<()> {
    let mut workbook =
        Xlsx::new(BufReader::new(File::open(input)?)).map_err(ConvertError::damaged)?;
    let related = Relationships::of(package, main_part)?;
    let index = package.text(main_part)?;
    for (listed, name) in
        xml::parse(&index)?.root().outermost("sheet").into_iter().zip(workbook.sheet_names())
    {
        output.place(Place::sheet(&name))?;
        let rows = rows(&mut workbook, &name).map_err(ConvertError::damaged)?;
        sheet::write(output, || Ok(rows.iter().map(Ok)))?;
        if let Some(part) = related.target(listed.relationship("id")) {
            write_images(package, part, output)?;
        }
    }
    Ok(())
}

/// Word, Excel and PowerPoint wrap an encrypted file in the same OLE container, which `calamine`
/// recognises.
pub fn is_encrypted_container(input: &Path) -> Result<bool> {
    Ok(matches!(Xlsx::new(BufReader::new(File::open(input)?)), Err(XlsxError::Password)))
}

fn rows(workbook: &mut Xlsx<impl Read + Seek>, name: &str) -> Result<Vec<Row>, XlsxError> {
    let mut cells = match workbook.worksheet_cells_reader(name) {
        // A sheet that is one chart.
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        cells => cells?,
    };
    let mut rows = BTreeMap::<u32, Row>::new();
    while let Some(cell) = cells.next_cell_with_formula()? {
        let text = match (cell.value, cell.formula) {
            // A workbook that a script wrote holds formulas that were never computed.
            (DataRef::Empty, Some(formula)) => format!("={formula}"),
            (value, _) => cell_text(value),
        };
        if !text.trim().is_empty() {
            let (row, column) = cell.pos;
            rows.entry(row).or_default().push((column as usize, text));
        }
    }
    for row in rows.values_mut() {
        row.sort_by_key(|(column, _)| *column);
        row.dedup_by_key(|(column, _)| *column);
    }
    Ok(rows.into_values().collect())
}

fn cell_text(value: DataRef) -> String {
    match value {
        DataRef::Float(number) => sheet::number(number),
        DataRef::DateTime(moment) => iso_8601(&moment),
        other => Data::from(other).to_string(),
    }
}

fn iso_8601(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        return sheet::clock(days * SECONDS_A_DAY);
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second) {
        (0, 0, 0) => date,
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
    }
}

fn write_images(package: &mut Package, sheet_part: &str, output: &mut Output) -> Result<()> {
    for drawing in Relationships::of(package, sheet_part)?.targets("drawing") {
        for image in Relationships::of(package, drawing)?.targets("image") {
            output.section(&package.image(image, "")?)?;
        }
    }
    Ok(())
}
