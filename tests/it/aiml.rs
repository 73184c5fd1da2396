//! The AIML interpreter, against two other interpreters' test suites and against files that would run away.

use std::path::Path;

use gridtail::assets::{Asset, Assets};
use gridtail::chat::aiml::{Bot, NoFunctions, Session};
use serde_json::Value;

use crate::support::shared_data;

fn asset(text: &str) -> Asset {
    Asset { origin: "test.aiml".into(), text: text.to_owned().into() }
}

fn bot(categories: &str) -> Bot {
    let mut bot = Bot::default();
    bot.learn(&asset(&format!("<aiml>{categories}</aiml>"))).unwrap();
    bot
}

fn category(pattern: &str, template: &str) -> String {
    format!("<category><pattern>{pattern}</pattern><template>{template}</template></category>")
}

fn reply(bot: &Bot, input: &str) -> anyhow::Result<String> {
    bot.respond(input, &mut Session::default(), &mut NoFunctions)
}

fn expected(folder: &Path) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap()
}

fn with_shipped_substitutions() -> Bot {
    let mut bot = Bot::default();
    for name in ["person", "person2", "gender", "normalize", "denormalize"] {
        let table = Assets::default().read(&format!("aiml/substitutions/{name}.tsv")).unwrap();
        bot.add_substitutions(name, &table).unwrap();
    }
    bot
}

/// The tests that fail must be exactly those listed, so that the list cannot go stale.
fn assert_fails_only(mut failed: Vec<(String, String)>, listed: &[(&str, &str)], total: usize) {
    println!("{} of {total} tests pass", total - failed.len());
    for (prefix, _reason) in listed {
        let before = failed.len();
        failed.retain(|(name, _)| !name.starts_with(prefix));
        assert!(failed.len() < before, "{prefix} passes");
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn python_aiml_suite() {
    let Some(folder) = shared_data("aiml/python-aiml") else { return };
    let mut bot = with_shipped_substitutions();
    // That suite leaves its name and word lists in code. AIML 1.0.1 has `person` and `person2` the other way round.
    bot.add_properties(&asset("name\tNameless")).unwrap();
    bot.add_substitutions("person", &asset("i\the\nhe\ti\nhis\tmy\nme\thim\nmine\this")).unwrap();
    bot.add_substitutions("person2", &asset("i\tyou\nyou\tme\nyour\tmy\nme\tyou\nmine\tyours")).unwrap();
    let latin = std::fs::read(folder.join("self-test.aiml")).unwrap();
    bot.learn(&asset(&encoding_rs::mem::decode_latin1(&latin))).unwrap();
    bot.learn(&asset(&std::fs::read_to_string(folder.join("encoding.aiml")).unwrap())).unwrap();
    assert_eq!(reply(&bot, "pattern with eñe").unwrap(), "pattern #1 matched!");

    let (tests, mut failed) = (expected(&folder), Vec::new());
    for test in &tests {
        let mut session = Session::default();
        let wrong = test["steps"].as_array().unwrap().iter().find_map(|step| {
            if let Some(set) = step["set"].as_array() {
                session.set(set[0].as_str().unwrap(), set[1].as_str().unwrap());
                return None;
            }
            // A `srai` that never ends is an error here, and an empty reply there.
            let got = bot.respond(step["in"].as_str().unwrap(), &mut session, &mut NoFunctions).unwrap_or_default();
            (!step["any_of"].as_array().unwrap().contains(&got.as_str().into())).then_some(got)
        });
        failed.extend(wrong.map(|got| (test["test"].as_str().unwrap().to_owned(), got)));
    }
    let listed = [("test08_id", "its own session id"), ("test14_that", "starts by running a shell command")];
    assert_fails_only(failed, &listed, tests.len());
}

const PROGRAM_Y_ONLY: &[(&str, &str)] = &[
    ("bot_tests/", "its properties file is not in the suite"),
    ("map_tests/test_plural_map", "its own dynamic map"),
    ("map_tests/test_singular_map", "its own dynamic map"),
    ("map_tests/test_dynamic_map", "its own dynamic maps"),
    ("pattern_set_tests/test_roman_set", "its own dynamic set"),
    ("pattern_set_tests/test_stopword_set", "its own dynamic set"),
    ("pattern_bot_tests/", "it counts <bot> in a pattern as a wildcard, and AIML 1.0.1 does not"),
    ("input_tests/test_basic_series", "it counts <input index> from 0, and the standard from 1"),
    ("udc_tests/arrow/test_udc_empty", "it turns an empty input into YEMPTY"),
    ("udc_tests/arrow/test_udc_space", "it turns an empty input into YEMPTY"),
    ("udc_tests/star/test_udc_empty", "it turns an empty input into YEMPTY"),
    ("udc_tests/star/test_udc_space", "it turns an empty input into YEMPTY"),
    ("xml_tests/test_html_link_with_star", "it runs tags written inside an attribute"),
    ("xml_tests/test_html_br", "it echoes <br/>, which a terminal shows as a new line"),
];

/// Program-Y capitalises replies, ends them with a full stop and puts a space between a template's parts.
fn comparable(reply: &str) -> String {
    reply.to_lowercase().replace(|c: char| c.is_whitespace() || c == '.', "")
}

#[test]
fn program_y_suite() {
    let Some(folder) = shared_data("aiml/program-y") else { return };
    let (tests, mut failed) = (expected(&folder), Vec::new());
    for test in &tests {
        let directory = test["dir"].as_str().unwrap();
        let mut bot = with_shipped_substitutions();
        // Stand-ins for files that the suite leaves out.
        bot.add_properties(&asset("default-get\tunknown\nfavouritecolor\tred")).unwrap();
        bot.add_set("color", &asset("amber\nred\nred orange\nair force blue\nsacramento state green\ngreen"));
        bot.add_set("animal", &asset("dolphin"));
        bot.add_set("blender", &asset("render"));
        for (name, entry) in
            [("testmap", "1\tone"), ("map1", "mapval1\tval1"), ("nation2capitol", "united kingdom\tLondon")]
        {
            bot.add_map(name, &asset(entry)).unwrap();
        }
        let mut files: Vec<_> = folder.join(directory).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        // This folder's two test files each load one of its two AIML files.
        let precedence = test["file"] == "test_star_precedence.py";
        files.retain(|path| path.is_file() && path.ends_with("precedence.aiml") == precedence);
        for path in files {
            bot.learn(&asset(&gridtail::text::read_text(&path).unwrap())).unwrap();
        }
        let mut session = Session::default();
        let wrong = test["turns"].as_array().unwrap().iter().find_map(|turn| {
            let got = bot.respond(turn["in"].as_str().unwrap(), &mut session, &mut NoFunctions).unwrap();
            turn["out"].as_str().is_some_and(|out| comparable(out) != comparable(&got)).then_some(got)
        });
        failed.extend(wrong.map(|got| (format!("{directory}/{}", test["test"].as_str().unwrap()), got)));
    }
    assert_fails_only(failed, PROGRAM_Y_ONLY, tests.len());
}

#[test]
fn chinese_matches_without_spaces() {
    let bot = bot(&(category("*的电话是多少", "<star/>：8001")
        + &category("#1主变在哪", "北侧")
        + &category("^ 值班 ^", "甲班")));
    assert_eq!(reply(&bot, "城东变10kV开关室的电话是多少？").unwrap(), "城东变10kV开关室：8001");
    assert_eq!(reply(&bot, "#2主变的电话是多少").unwrap(), "#2主变：8001");
    assert_eq!(reply(&bot, "＃１主变 在哪").unwrap(), "北侧");
    assert_eq!(reply(&bot, "备用1主变在哪").unwrap(), "");
    assert_eq!(reply(&bot, "今晚谁值班").unwrap(), "甲班");
}

#[test]
fn that_and_conditions_see_the_conversation() {
    let test = r#"<condition name="kind"><li value="heavy *">trip</li><li>alarm</li></condition>"#;
    let categories = category("SAY *", r#"First. <set name="kind"><star/></set>"#)
        + &category("AGAIN", r#"<that index="1,2"/> <that/>"#)
        + &category("SO", test);
    let (bot, mut session) = (bot(&categories), Session::default());
    for (input, output) in
        [("so", "alarm"), ("say heavy gas", "First. heavy gas"), ("again", "First. heavy gas"), ("so", "trip")]
    {
        assert_eq!(bot.respond(input, &mut session, &mut NoFunctions).unwrap(), output);
    }
}

#[test]
fn runaway_templates_end_in_an_error() {
    for (template, error) in [
        ("<srai>GO</srai><srai>GO</srai>", "deep"),
        ("<condition><li><loop/></li></condition>", "steps"),
        (r#"<condition><li><set name="x">a<get name="x"/><get name="x"/></set><loop/></li></condition>"#, "longer"),
        (r#"<date format="%Q"/>"#, "date format"),
    ] {
        let message = reply(&bot(&category("GO", template)), "go").unwrap_err().to_string();
        assert!(message.contains(error), "{template}: {message}");
    }
}

#[test]
fn backtracking_is_not_exponential() {
    let bot = bot(&(category(&format!("{} B", "^ A ".repeat(30)), "b") + &category("*", "other")));
    assert_eq!(reply(&bot, &"a ".repeat(100)).unwrap(), "other");
}

#[test]
fn tags_that_would_leave_the_process_do_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("made");
    let template = format!("a<system>touch {}</system><sraix>x</sraix><learn>x</learn>b", file.display());
    assert_eq!(reply(&bot(&category("GO", &template)), "go").unwrap(), "ab");
    assert!(!file.exists());
}

#[test]
fn nesting_past_the_parsers_limit_is_refused_with_no_made_up_line() {
    let deep = format!("{}{}", "<think>".repeat(100_000), "</think>".repeat(100_000));
    let error = Bot::default().learn(&asset(&format!("<aiml>\n{}</aiml>", category("A", &deep)))).unwrap_err();
    assert!(error.to_string().starts_with("test.aiml: too many or too deeply nested"), "{error}");
}

#[test]
fn a_bad_file_names_its_line() {
    let deep = format!("{}{}", "<think>".repeat(60_000), "</think>".repeat(60_000));
    for second_line in [
        "<category><pattern>A</template></category>",
        "<category><pattern>A</pattern></category>",
        "<pattern>A</pattern>",
        "<category>",
        &category("A <star/>", "a"),
        &category("A", "<set>a</set>"),
        &category("A", &deep),
    ] {
        let error = Bot::default().learn(&asset(&format!("<aiml>\n{second_line}</aiml>"))).unwrap_err();
        assert!(error.to_string().starts_with("test.aiml:2: "), "{error}");
    }
}
