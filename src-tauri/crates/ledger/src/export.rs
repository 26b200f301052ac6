//! Receipts as JSON, CSV or Markdown.

use serde_json::json;
use taffrail_model::{
    ExportFormat, Receipt,
    text::{in_markdown, visible, word},
};

use crate::Result;

const COLUMNS: [&str; 12] = [
    "id",
    "time",
    "session",
    "tool",
    "call",
    "severity",
    "confidence",
    "route",
    "decision",
    "decided_by",
    "outcome",
    "loss",
];

pub fn render(receipts: &[Receipt], format: ExportFormat) -> Result<Vec<u8>> {
    match format {
        ExportFormat::Json => Ok(serde_json::to_vec_pretty(&json!({"receipts": receipts}))?),
        ExportFormat::Csv => {
            let mut writer = csv::Writer::from_writer(vec![]);
            writer.write_record(COLUMNS)?;
            receipts.iter().try_for_each(|receipt| writer.write_record(cells(receipt).map(defused)))?;
            Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
        }
        ExportFormat::Markdown => {
            let line = |cells: [String; 12]| format!("| {} |\n", cells.join(" | "));
            let rows: String =
                receipts.iter().map(|receipt| line(cells(receipt).map(|cell| in_markdown(&cell)))).collect();
            Ok(format!(
                "# Receipts\n\n{}{}{rows}",
                line(COLUMNS.map(str::to_owned)),
                line(COLUMNS.map(|_| "---".to_owned()))
            )
            .into_bytes())
        }
    }
}

fn cells(receipt: &Receipt) -> [String; 12] {
    [
        receipt.id.clone(),
        receipt.at.to_string(),
        receipt.session_id.to_string(),
        receipt.tool.clone(),
        receipt.summary.clone(),
        receipt.severity.to_string(),
        receipt.confidence().map(|confidence| confidence.total.to_string()).unwrap_or_default(),
        word(receipt.route),
        word(receipt.decision.result),
        word(receipt.decision.by),
        word(receipt.outcome),
        receipt.loss.as_ref().map(|loss| loss.sentence.clone()).unwrap_or_default(),
    ]
    .map(|cell| visible(&cell))
}

/// A spreadsheet would run a cell that begins like a formula.
fn defused(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_stays_text_in_every_format() {
        let receipts = [Receipt { summary: "=cmd|'<img src=x>',\"a\"".to_owned(), ..Receipt::default() }];
        let rendered = |format| String::from_utf8(render(&receipts, format).unwrap()).unwrap();
        assert!(rendered(ExportFormat::Csv).contains(r#","'=cmd|'<img src=x>',""a""","#));
        assert!(rendered(ExportFormat::Markdown).contains(r#"| =cmd\|'\<img src=x\>',"a" |"#));
    }
}
