//! `gridtail ask` and the chat pane.

mod safety;
mod score;
mod world;

use crate::support::{Site, shared_data};
use crate::terminal::Terminal;
use world::World;

/// With `--nocapture` it prints the score.
fn scored(file: &str) -> score::Score {
    let score = score::score(&World::new(), file);
    println!("{file}: {} right, {} declined, {} wrong", score.right, score.declined.len(), score.wrong.len());
    score
}

fn answers_rightly(file: &str) {
    let score = scored(file);
    let failures = format!("declined:\n{}\nwrong:\n{}", score.declined.join("\n"), score.wrong.join("\n"));
    assert!(score.right > 0 && score.declined.is_empty() && score.wrong.is_empty(), "{failures}");
}

#[test]
fn each_kind_of_question() {
    answers_rightly("kinds.tsv");
}

#[test]
fn questions_as_different_people_put_them() {
    answers_rightly("mended.tsv");
}

/// The bar is low because a few of its answers, such as last year's worst line, hold only on some dates.
#[test]
fn held_out_questions() {
    assert!(scored("held-out.tsv").right >= 360);
}

#[test]
fn no_wording_has_two_meanings() {
    let assets = gridtail::assets::Assets::default();
    let mut meanings = std::collections::HashMap::new();
    for name in assets.list("aiml/terms").unwrap() {
        for (_, cells) in assets.read(&name).unwrap().rows() {
            for wording in cells[1].split('|') {
                let known = meanings.insert(wording.replace('-', " "), cells[0].to_owned());
                assert!(known.is_none_or(|known| known == cells[0]), "{wording}");
            }
        }
    }
}

#[test]
fn what_is_set_aside_is_said_and_no_standard_word_is_shown() {
    let asked = "I am drafting a memo, so how many faults did Eastgate have?\n124开关重不成怎么转供";
    let answers = World::new().json(&["ask", "-"], asked);
    assert!(answers[0]["answer"].as_str().unwrap().contains("no account of"), "{}", answers[0]);
    assert_eq!(answers[0]["total"], 7);
    assert!(!answers[1]["answer"].as_str().unwrap().contains(char::is_uppercase), "{}", answers[1]);
}

#[test]
fn every_example_is_understood() {
    let world = World::new();
    for lang in ["zh", "en"] {
        let help = world.json(&["ask", "--lang", lang, "help"], "").remove(0);
        let examples = help["suggestions"].as_array().unwrap();
        assert!(examples.len() > 20);
        for example in examples {
            let answer = world.json(&["ask", "--lang", lang, example.as_str().unwrap()], "").remove(0);
            assert!(answer["intent"].is_string(), "{example}: {answer}");
            assert!(!answer["answer"].as_str().unwrap().contains("chat."), "{example}: {answer}");
        }
    }
}

#[test]
fn a_site_adds_its_own_questions_and_wordings() {
    let world = World::new();
    world.site.write("data/assets/aiml/terms/ours.tsv", "FAULT TRIP\t放炮\n");
    let aiml = r#"<aiml>
        <category><pattern>值班电话 ^</pattern><template>8001</template></category>
        <category><pattern>*的体检报告</pattern><template>体检：<graph name="count"><star/>去年</graph></template></category>
        <category><pattern>老问题</pattern><template><srai>滨河线放炮几次</srai></template></category>
    </aiml>"#;
    world.site.write("data/assets/aiml/ours.aiml", encoding_rs::GBK.encode(aiml).0);
    let answers = world.json(&["ask", "-"], "值班电话是多少？\n北郊变的体检报告\n老问题\n火星变的体检报告");
    assert_eq!((&answers[0]["answer"], &answers[0]["intent"]), (&"8001".into(), &"aiml".into()));
    assert!(answers[1]["answer"].as_str().unwrap().starts_with("体检：北郊变"), "{}", answers[1]);
    assert_eq!(answers[2]["total"], 12);
    assert!(answers[3]["intent"].is_null(), "{}", answers[3]);

    world.site.write("data/assets/aiml/ours.aiml", "<aiml>\n<category>\n</aiml>");
    assert!(world.site.fail(&["ask", "help"]).contains("ours.aiml:3: "));
    world.site.write("data/assets/aiml/ours.aiml", aiml.replace("\"count\"", "\"cuont\""));
    assert!(world.site.fail(&["ask", "help"]).contains("ours.aiml:3: there is no graph function named cuont"));
}

#[test]
fn each_piped_question_is_answered_before_the_next_is_written() {
    use std::io::{BufRead, BufReader, Write};
    let (site, piped) = (Site::new(), std::process::Stdio::piped);
    let mut child = site.command(&["ask", "--json", "-"]).stdin(piped()).stdout(piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (question, intent) in [("how many trips yesterday", "\"count\""), ("and today?", "\"count\"")] {
        writeln!(child.stdin.as_ref().unwrap(), "{question}").unwrap();
        assert!(answers.next().unwrap().unwrap().contains(intent));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_empty_store_says_that_it_has_no_logs() {
    let site = Site::new();
    assert!(site.run(&["ask", "what", "tripped", "yesterday"]).contains("no logs"));
    assert!(site.run(&["ask", &"跳".repeat(1001)]).contains("1000"));
}

#[test]
fn answers_are_spoken_as_text_and_never_run() {
    let site = Site::new();
    site.configure("[console]\nspeak = \"cat > spoken\"");
    let printed = site.run(&["ask", "--speak", "$(touch ran) \x1b"]);
    assert!(std::fs::read_to_string(site.path("spoken")).unwrap().contains("touch"));
    assert!(!site.path("ran").exists() && !printed.contains('\x1b'));
}

#[test]
fn the_pane_completes_names_follows_up_and_opens_rows() {
    let world = World::new();
    let mut console = Terminal::open(&world.command(&[]), 100, 32);
    console.shows("Monitor").send(":").shows("Type a question");
    console.send("binx\x7f\x7f\x7fh\t").shows("> 滨河线").send("跳过几次\r").shows("12 in all");
    console.send("那学府线呢\r").shows("5 in all");
    console.send("\x1b[A\x1b[A").until("the first question again", |seen| seen.text().contains("> 滨河线跳过几次 "));
    console.send("\x1b[B\x1b[Bfaults by station\r").shows("■■■■");
    console.send("what feeds 滨河小区\r").shows("━┿━");
    console.send("latest fault on 北苑线\r").shows("day(s) ago").send("\t").shows("back to typing");
    console.send("\r").shows("Was off, now restored").shows("+1.300");
}

#[test]
fn svedalas_switching_cases_can_be_asked_in_words() {
    let Some(grids) = shared_data("grid") else { return };
    let (site, path) = (Site::new(), |name: &str| grids.join(name).display().to_string());
    site.run(&["import", "grid", &path("svedala"), &path("CommonData_and_Boundary_merged.xml")]);
    let file: serde_json::Value =
        serde_json::from_slice(&std::fs::read(path("svedala-switching.json")).unwrap()).unwrap();
    let cases = file["cases"].as_array().unwrap();
    let question = |case: &serde_json::Value| {
        let names: Vec<&str> =
            case["open_names"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
        format!("what is lost if {} open?\n", names.join(" and "))
    };
    let asked = site.write("questions", cases.iter().map(question).collect::<String>());
    let output = site.command(&["ask", "--json", "-"]).stdin(std::fs::File::open(asked).unwrap()).output().unwrap();
    let answers: Vec<serde_json::Value> =
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), cases.len());
    for (case, answer) in cases.iter().zip(answers) {
        assert_eq!(answer["intent"], "outage", "{answer}");
        assert_eq!(answer["total"], case["loads_lost"].as_array().unwrap().len(), "{case}");
    }
    assert!(site.run(&["ask", "breakers at FT44"]).starts_with("KÄRNAN FT44"));
}

#[test]
fn any_jumble_of_words_gets_an_answer_or_is_declined() {
    use rand::{RngExt, SeedableRng};
    let assets = gridtail::assets::Assets::default();
    let terms = ["10-asking", "20-filters"].map(|name| assets.read(&format!("aiml/terms/{name}.tsv")).unwrap());
    let rows: Vec<Vec<&str>> =
        terms.iter().flat_map(|it| it.rows()).map(|(_, cells)| cells[1].split('|').collect()).collect();
    let others = [
        "城东变",
        "滨河线",
        "#1主变",
        "124",
        "CB290",
        "昨天",
        "近999999天",
        "10kV",
        "前5",
        "30天",
        "Ⅱ",
        "İ",
        "😀",
        "#",
        "的",
    ];
    let mut chance = rand::rngs::StdRng::seed_from_u64(1);
    let mut questions = String::new();
    for _ in 0..600 {
        for _ in 0..chance.random_range(1..5) {
            let words = if chance.random_bool(0.4) { &others[..] } else { &rows[chance.random_range(0..rows.len())] };
            questions += words[chance.random_range(0..words.len())];
            questions += if chance.random_bool(0.7) { " " } else { "" };
        }
        questions += "\n";
    }
    assert_eq!(World::new().json(&["ask", "-"], &questions).len(), 600);
}
