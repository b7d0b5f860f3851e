//! Times the language server as an editor sees it: from writing a message to having read its answer.

#[path = "../tests/lsp/client.rs"]
mod client;

use std::time::Instant;

use serde_json::json;

use crate::client::{Client, position};

/// Ten lines for each function, each of which calls the one before.
fn shader(lines: usize) -> String {
    let mut text = "#version 330\nstruct Hit { vec3 normal; float depth; };\nuniform sampler2D map;\nout vec4 color;
        #define EASE(x) smoothstep(0.0, 1.0, x)\nfloat shape0(vec3 p, Hit hit) { return p.x + hit.depth; }\n"
        .to_owned();
    for index in 1..lines / 10 {
        let previous = index - 1;
        text += &format!(
            "// Shape number {index}.\nfloat shape{index}(vec3 p, Hit hit) {{
    vec3 q = abs(p * {index}.0) - vec3(0.5, 1.0, 0.25) * hit.normal;
    float d = length(max(q, 0.0)) + min(max(q.x, q.y), 0.0);
    for (int i = 0; i < 3; i++) {{
        d += EASE(d) * texture(map, q.xy * float(i)).r;
    }}
    if (d > hit.depth) d = mix(d, shape{previous}(q, hit), 0.5);
    return d;\n}}\n"
        );
    }
    text + "void main() {\n    Hit last = Hit(vec3(1.0), 2.0);\n    color = vec4(shape0(last.normal, last) + 1.0);\n}\n"
}

fn time(what: &str, mut step: impl FnMut(usize)) {
    let run = |round| {
        let start = Instant::now();
        step(round);
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..100).map(run).collect();
    times.sort_by(f64::total_cmp);
    println!("  {what:<22} median {:6.2} ms, 95th percentile {:6.2} ms", times[50], times[95]);
}

/// Replaces one digit of `main`.
fn edit(client: &mut Client, range: &serde_json::Value, round: usize) {
    assert!(client.change("a.frag", json!({ "range": range, "text": (round % 10).to_string() })).is_empty());
}

fn resident_kilobytes(client: &Client) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().to_owned())
}

fn main() {
    for lines in [2000, 20_000] {
        println!("{lines} lines");
        let (text, mut client) = (shader(lines), Client::start(&[], json!({})));
        assert!(client.open("a.frag", &text).is_empty());
        let digit = json!({ "start": position(&text, "last) + $1"), "end": position(&text, "last) + 1$") });
        time("edit to diagnostics", |round| edit(&mut client, &digit, round));
        for (what, method, needle) in [
            ("hover", "hover", "vec4($shape0"),
            ("completion of a name", "completion", "vec4(sh$ape0"),
            ("completion of a member", "completion", "(last.$normal"),
        ] {
            let at = position(&text, needle);
            time(what, |_| assert!(!client.ask(method, "a.frag", at.clone(), json!({})).unwrap().is_null()));
        }
        if let Some(before) = resident_kilobytes(&client).filter(|_| lines == 2000) {
            (0..10_000).for_each(|round| edit(&mut client, &digit, round));
            println!(
                "  memory: {before}, and after 10,000 more edits {}",
                resident_kilobytes(&client).unwrap_or_default()
            );
        }
    }
}
