use serde_json::{Value, json};

use crate::client::{Client, position};
use crate::{get_full_capabilities, lines, strings, with_document};

const SHADER: &str = "#version 330
#define SQUARE(x) ((x) * (x) * GAIN)
const float GAIN = 1.5 * 2.0;
struct Light { vec3 color; float power; };
uniform Light lights[2];
out vec4 result;
// Dims a *colour* <b>by half</b>.
vec3 dim(vec3 c) { return c * 0.5; }
float dim(float c) { return c * 0.5; }
#if 0
float unused;
float unseen;
#endif
void main() {
    float level = dim(lights[0].power);
    {
        float level = SQUARE(2.0);
        result.a = level;
    }
    result.rgb = dim(lights[1].color) * smoothstep(0.0, 1.0, level);
}
";

fn ask(client: &mut Client, method: &str, needle: &str) -> Value {
    client.ask(method, "a.frag", position(SHADER, needle), json!({})).unwrap()
}

#[test]
fn hover() {
    let mut client = with_document(SHADER);
    for (needle, expected) in [
        ("float $GAIN", "const float GAIN = 3.0"),
        ("* $GAIN)", "const float GAIN = 3.0"),
        ("dim($lights[0]", "uniform Light lights[2]"),
        ("].$power", "float power"),
        ("= $dim(lights[1]", "vec3 dim(vec3 c)\n```\n\nDims a \\*colour\\* \\<b\\>by half\\</b\\>."),
        ("$smoothstep", "float smoothstep(float, float, float)\n```\n\nEases from 0 to 1"),
        ("= $SQUARE", "((2.0) * (2.0) * GAIN)"),
        ("result.r$gb", "vec3"),
    ] {
        let hover = ask(&mut client, "hover", needle);
        assert!(hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)), "{needle}: {hover}");
    }
    assert_eq!(ask(&mut client, "hover", "{\n$"), Value::Null);
}

#[test]
fn navigation_follows_scopes_and_overloads() {
    let mut client = with_document(SHADER);
    for (needle, line) in [
        ("= $dim(lights[0]", 8),
        ("= $dim(lights[1]", 7),
        ("a = $level", 16),
        (", $level)", 14),
        ("= $SQUARE", 1),
        ("uniform $Light", 3),
    ] {
        assert_eq!(ask(&mut client, "definition", needle)["range"]["start"]["line"], line, "{needle}");
    }
    assert_eq!(lines(&ask(&mut client, "references", ", $level)")), [14, 19]);
    assert_eq!(lines(&ask(&mut client, "references", "float $GAIN")), [1, 2]);
    assert_eq!(lines(&ask(&mut client, "documentHighlight", "vec4 $result")), [5, 17, 19]);
}

#[test]
fn rename() {
    let mut client = with_document(SHADER);
    let uri = client.uri("a.frag");
    let mut rename =
        |needle, name| client.ask("rename", "a.frag", position(SHADER, needle), json!({ "newName": name }));
    assert_eq!(lines(&rename("float $dim", "halve").unwrap()["changes"][&uri]), [8, 14]);
    assert_eq!(lines(&rename("a = $level", "inner").unwrap()["changes"][&uri]), [16, 17]);
    assert_eq!(lines(&rename("].$power", "watts").unwrap()["changes"][&uri]), [3, 14]);
    assert_eq!(lines(&rename("= $SQUARE", "TWICE").unwrap()["changes"][&uri]), [1, 16]);
    for (needle, name, reason) in [
        (", $level)", "GAIN", "would clash"),
        ("a = $level", "result", "would clash"),
        ("a = $level", "vec3", "cannot be a name"),
        ("a = $level", "2x", "cannot be a name"),
        ("$smoothstep", "ease", "belongs to the language"),
    ] {
        assert!(rename(needle, name).unwrap_err().message.contains(reason), "{needle} to {name}");
    }
}

/// The answer to `method` at the `$` of a line that is being typed at the end of `main`.
fn while_typing(client: &mut Client, method: &str, line: &str) -> Value {
    let text = SHADER.replace("level);\n}", &format!("level);\n    {}\n}}", line.replace('$', "")));
    client.change("a.frag", json!({ "text": text }));
    client.ask(method, "a.frag", position(&text, &format!("level);\n    {line}")), json!({})).unwrap()
}

#[test]
fn completion_in_half_typed_code() {
    let mut client = with_document(SHADER);
    for (line, offered, absent) in [
        (
            "le$",
            "level lights dim SQUARE Light texture gl_FragCoord vec3 return",
            "c unused gl_Position imageLoad dvec2",
        ),
        ("$ float later;", "level", "later"),
        ("lights[0].$", "color power", "x level"),
        ("float x = max(lights[int(level)].po$", "color power", "x"),
        ("if (result.$", "x w rgb", "power"),
        ("(result.xy + 1.0).$", "x y xy", "z"),
        ("dim(result.rgb).zy$\nfloat next;", "zyx zyz", "w"),
        ("float y = = result.$", "xyz", "level"),
        ("level = SQUARE(lights[0].$", "power", "level"),
        ("lights[0].$ /* never closed", "power", "level"),
        ("#include \"absent.h\"\nlights[0].$", "power", "level"),
        ("lights.$", "length", "color"),
        ("layout(std140, $", "location binding", "level"),
        ("level = 1.$", "", "x level"),
        ("// le$", "", "level"),
        ("#ext$", "extension define", "level"),
        ("#extension GL_$", "GL_ARB_gpu_shader5", "GL_OES_geometry_shader"),
    ] {
        let labels = strings(&while_typing(&mut client, "completion", line)["items"], "/label");
        let has = |label: &str| labels.iter().any(|offered| offered == label);
        assert!(offered.split_whitespace().all(has) && !absent.split_whitespace().any(has), "{line}: {labels:?}");
    }
}

#[test]
fn signature_help_in_half_typed_code() {
    let mut client = with_document(SHADER);
    for (line, label, parameter) in [
        ("dim(result.rgb$", "vec3 dim(vec3 c)", 0),
        ("dim(1.0$);", "float dim(float c)", 0),
        ("cross(vec3(1, 2, 3), (1.0 + $", "vec3 cross(vec3, vec3)", 1),
        ("Light(vec3(0), $", "Light(vec3 color, float power)", 1),
        ("SQUARE($)", "SQUARE(x)", 0),
    ] {
        let help = while_typing(&mut client, "signatureHelp", line);
        assert_eq!(help["signatures"][help["activeSignature"].as_u64().expect(line) as usize]["label"], label);
        assert_eq!(help["activeParameter"], parameter, "{line}");
    }
}

#[test]
fn outline_folding_and_colours() {
    let mut client = with_document(SHADER);
    let symbols = ask(&mut client, "documentSymbol", "");
    assert_eq!(strings(&symbols, "/name"), ["SQUARE", "GAIN", "Light", "lights", "result", "dim", "dim", "main"]);
    assert_eq!(strings(&symbols[2]["children"], "/name"), ["color", "power"]);
    let folds = ask(&mut client, "foldingRange", "");
    let folds: Vec<_> = folds.as_array().unwrap().iter().map(|fold| [&fold["startLine"], &fold["endLine"]]).collect();
    assert_eq!(json!(folds), json!([[9, 11], [13, 19], [15, 17]]));

    let data: Vec<usize> = serde_json::from_value(ask(&mut client, "semanticTokens/full", "")["data"].take()).unwrap();
    let (mut line, mut column, mut tokens) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        tokens.push((&SHADER.lines().nth(line).unwrap()[column..column + token[2]], token[3]));
    }
    for expected in [
        ("lights", 0),
        ("c", 1),
        ("power", 2),
        ("dim", 3),
        ("Light", 4),
        ("SQUARE", 5),
        ("vec3", 6),
        ("return", 7),
        ("float unseen;", 8),
    ] {
        assert!(tokens.contains(&expected), "{expected:?} in {tokens:?}");
    }
}

#[test]
fn a_quick_fix_clears_its_diagnostic() {
    for text in ["void main() { float level = 1.0; gl_FragColor = vec4(levle); }", "void main() {\n  discard\n}"] {
        let mut client = Client::start(&[], get_full_capabilities());
        let errors: Vec<_> = client.open("a.frag", text).into_iter().filter(|found| found["severity"] == 1).collect();
        let asked = json!({ "range": errors[0]["range"], "context": { "diagnostics": errors } });
        let actions = client.ask("codeAction", "a.frag", Value::Null, asked).unwrap();
        let edit = &actions[0]["edit"]["changes"][client.uri("a.frag")][0];
        assert_eq!(
            client.change("a.frag", json!({ "range": edit["range"], "text": edit["newText"] })),
            [Value::Null; 0]
        );
    }
}
