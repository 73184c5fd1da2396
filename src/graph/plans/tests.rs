use super::*;

fn phrases(lang: Lang) -> Phrases {
    Phrases::load(&Assets::default(), lang).unwrap()
}

fn with(files: &[(&str, &str)]) -> Plans {
    let mut plans = Plans::load(&Assets::default()).unwrap();
    files.iter().for_each(|(name, text)| plans.add(read(name, text.as_bytes(), &Assets::default(), &[]).unwrap()));
    plans
}

#[test]
fn every_type_has_a_generic_plan_with_the_same_steps_in_both_languages() {
    let plans = with(&[]);
    for kind in EventType::BUILT_IN {
        let steps = &plans.generic[kind.id()];
        assert!(steps.zh.len() >= 3 && steps.zh.len() == steps.en.len(), "{kind}");
    }
    for kind in [EventType::TransformerGas, EventType::TapChangerGas, EventType::TransformerElectrical] {
        let plan = plans.plan(&kind, "", "", &phrases(Lang::Zh));
        assert!(plan.generic && plan.steps.iter().any(|step| step.contains("原因查明前不得试送")), "{kind}");
    }
}

#[test]
fn every_generic_signal_is_found_by_its_own_name() {
    let plans = with(&[]);
    for lang in [Lang::Zh, Lang::En] {
        assert!(plans.signals(lang).count() >= 100);
        for name in plans.signals(lang) {
            assert_eq!(plans.guidance(name, lang).unwrap().signal, name);
        }
    }
}

#[test]
fn a_line_or_question_finds_its_signal() {
    let plans = with(&[]);
    for (text, signal) in [
        ("10kV滨河线124开关弹簧未储能 动作", "弹簧未储能"),
        ("#1主变重瓦斯保护动作怎么处理", "本体重瓦斯出口"),
        ("重瓦斯是什么意思", "本体重瓦斯出口"),
        ("#1主变本体重瓦斯告警 动作", "本体重瓦斯告警"),
        ("2号主变有载调压重瓦斯跳闸", "有载重瓦斯"),
        ("滨河线过流Ⅱ段保护动作", "过流"),
        ("Ⅰ母TV断线", "PT断线"),
        ("124开关SF6压力低闭锁", "SF6气压低闭锁"),
        ("SF6压力低", "SF6气压低告警"),
        ("直流母线接地", "直流接地"),
        ("what does spring not charged mean?", "弹簧未储能"),
    ] {
        assert_eq!(plans.guidance(text, Lang::Zh).map(|guidance| guidance.signal).as_deref(), Some(signal), "{text}");
    }
    assert_eq!(plans.guidance("今天吃什么", Lang::Zh), None);
}

#[test]
fn the_most_specific_plan_wins() {
    let table = "类型,厂站,设备,处置步骤\n重合不成功,,,by type\n,城东变,,by station\nline-reclose-failed,城东站,10kV滨河线,1. first；2. second\n,,,third\n";
    let plans = with(&[("plans.csv", table)]);
    let steps =
        |plans: &Plans, kind, station, equipment| plans.plan(&kind, station, equipment, &phrases(Lang::En)).steps;
    assert_eq!(steps(&plans, EventType::LineRecloseFailed, "110kV城东变电站", "滨河线"), ["first", "second", "third"]);
    assert_eq!(steps(&plans, EventType::LineRecloseFailed, "城东变", "东山线"), ["by station"]);
    assert_eq!(steps(&plans, EventType::LineRecloseFailed, "北郊变", "滨河线"), ["by type"]);
    assert!(plans.plan(&EventType::Switching, "城东变", "", &phrases(Lang::En)).generic);
}

#[test]
fn a_written_guide_gives_plans_and_signals() {
    let guide = "城东变#1主变本体重瓦斯处置预案\n1、转移负荷\n2、取油样\n\n母线故障\n1. 检查母线\n\n## 北郊变的线路\n厂站：北郊变\n类型：永久性故障\n- 巡线\n\n\
                 3.1 ××开关弹簧未储能\n释义\n机构没有\n\n12\n能量。\n监控人员处置\n运维人员处置\n1）通知\n运维；\n1）检查电机。\n";
    let plans = with(&[("guide.txt", guide)]);
    let steps = |kind, station, equipment| plans.plan(&kind, station, equipment, &phrases(Lang::Zh)).steps;
    assert_eq!(steps(EventType::TransformerGas, "城东站", "1号主变"), ["转移负荷", "取油样"]);
    assert!(plans.plan(&EventType::TransformerElectrical, "城东站", "1号主变", &phrases(Lang::Zh)).generic);
    assert_eq!(steps(EventType::BusFault, "", ""), ["检查母线"]);
    assert_eq!(steps(EventType::LineNoReclose, "北郊变", "农场线"), ["巡线"]);
    let guidance = plans.guidance("弹簧未储能怎么处理", Lang::En).unwrap();
    assert_eq!((guidance.meaning.as_str(), guidance.generic), ("机构没有能量。", false));
    assert_eq!(guidance.steps, ["监控人员：通知运维", "运维人员：检查电机"]);
}

#[test]
fn a_wrong_type_is_refused_with_its_line() {
    let error = read("p.csv", b"type,steps\nbus-fault,a\nbus-falt,b\n", &Assets::default(), &[]).unwrap_err();
    assert!(format!("{error:#}").starts_with("p.csv:3: \"bus-falt\" is not an event type"), "{error:#}");
}

#[test]
fn each_signal_of_a_real_guide_gives_its_own_entry() {
    let Ok(bytes) = std::fs::read("../shared/data/text/signal-handling-guide.txt") else {
        return eprintln!("skipped: the outside data is absent");
    };
    let book = read("guide.txt", &bytes, &Assets::default(), &[]).unwrap();
    let names = std::fs::read_to_string("../shared/data/text/signal-names.tsv").unwrap();
    let names: Vec<&str> = names.lines().skip(1).filter_map(|row| row.split('\t').nth(2)).collect();
    assert_eq!(book.plans, []);
    let incomplete = |entry: &&Guidance| {
        entry.meaning.is_empty() || entry.steps.is_empty() || !names.contains(&entry.signal.as_str())
    };
    assert_eq!(book.signals.iter().filter(incomplete).collect::<Vec<_>>(), [] as [&Guidance; 0]);
    let mut plans = with(&[]);
    plans.add(book);
    let answer = |name: &str| {
        plans.guidance(&format!("{}怎么处理", name.trim_start_matches('×')), Lang::Zh).map(|guidance| guidance.signal)
    };
    let missed: Vec<_> =
        names.iter().map(|&name| (name, answer(name))).filter(|(name, got)| got.as_deref() != Some(name)).collect();
    assert_eq!(missed, []);
}
