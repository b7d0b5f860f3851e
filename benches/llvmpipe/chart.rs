//! The ratios as a bar chart in SVG.

use std::fmt::Write;

use crate::Measurement;

const ROW: usize = 20;
const TOP: usize = 56;
const BAR: f64 = 230.0;

type Ratio = fn(&Measurement) -> f64;

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

pub fn svg(caption: &str, measurements: &[Measurement]) -> Result<String, std::fmt::Error> {
    let bottom = TOP + ROW * measurements.len();
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" width="720" height="{height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="20">{}</text>
"##,
        escape(caption),
        height = bottom + 10,
    );
    let rows = || measurements.iter().zip((TOP..).step_by(ROW));
    for (measurement, y) in rows() {
        writeln!(svg, r#"<text x="112" y="{}" text-anchor="end">{}</text>"#, y + 12, escape(&measurement.name))?;
    }
    let panels: [(&str, f64, usize, Ratio); 2] = [
        ("Frames: times as fast as llvmpipe", 120.0, 1, |measurement| measurement.frame.ratio()),
        ("Compilation: times as fast as llvmpipe", 420.0, 0, |measurement| measurement.compile.ratio()),
    ];
    for (title, left, decimals, ratio) in panels {
        let scale = BAR / measurements.iter().map(ratio).fold(1.0, f64::max);
        writeln!(svg, r#"<text x="{left}" y="{}" font-weight="bold">{title}</text>"#, TOP - 10)?;
        for (ratio, y) in rows().map(|(measurement, y)| (ratio(measurement), y)) {
            let width = ratio * scale;
            writeln!(svg, r##"<rect x="{left}" y="{y}" width="{width:.1}" height="15" fill="#5b9bd5"/>"##)?;
            writeln!(svg, r#"<text x="{:.1}" y="{}">{ratio:.decimals$}</text>"#, left + width + 5.0, y + 12)?;
        }
        // Where llvmpipe's own bars would end.
        writeln!(svg, r##"<path d="M{:.1} {}V{bottom}" stroke="#222" stroke-dasharray="2"/>"##, left + scale, TOP - 4)?;
    }
    Ok(svg + "</svg>\n")
}
