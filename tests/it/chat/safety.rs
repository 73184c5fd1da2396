//! Advice about closing and restoring, with and without a grid model.

use crate::engine::imported;
use crate::support::Site;

#[track_caller]
fn says(site: &Site, question: &str, words: &str) {
    let answer = site.json(&["ask", question]).remove(0);
    assert!(answer["answer"].as_str().unwrap().contains(words), "{question}: {answer}");
}

#[test]
fn a_question_about_closing_gets_what_stands_against_it() {
    let site = imported(
        "2024-03-05 08:00:00.100 柳林变 1号主变本体重瓦斯出口 动作\n\
         2024-03-05 08:00:00.150 柳林变 1号主变101开关 分闸\n\
         2024-03-05 09:00:00.100 柳林变 10kV水厂线916过流Ⅰ段保护 动作\n\
         2024-03-05 09:00:00.150 柳林变 10kV水厂线916开关 分闸\n",
    );
    for question in ["1号主变能不能强送", "可以合上101开关吗", "1号主变能恢复送电吗"] {
        says(&site, question, "不得对柳林变 1号主变试送电");
    }
    let grid = "station,name,kind,kv,nodes,state\n\
        柳林变,系统,source,10,a,\n柳林变,915开关,breaker,10,a|b,closed\n柳林变,纺织线,line,10,b|c,\n\
        柳林变,916开关,breaker,10,a|d,closed\n柳林变,水厂线,line,10,d|e,\n柳林变,自来水厂,load,10,e,\n\
        柳林变,900开关,breaker,10,c|e,open\n";
    site.write("grid.csv", grid);
    site.run(&["import", "grid", "grid.csv"]);
    says(&site, "水厂线能试送吗", "跳闸后尚未恢复");
    says(&site, "可以合上900开关吗", "不可合柳林变 900开关");
    says(&site, "自来水厂能不能由纺织线转供", "自来水厂现在失电");
    says(&site, "没有重合成功的故障有几次", "永久性故障（重合不成功）、永久性故障（未重合）");
}

#[test]
fn gas_or_differential_bars_a_retry_whatever_the_model_and_the_log_lack() {
    let site = imported(
        "2024-03-05 08:00:00.100,Northgate,Transformer T3 Buchholz trip,OPERATED\n\
         2024-03-05 08:00:00.150,Northgate,Transformer T3 CB391,OPEN\n\
         2024-03-05 09:00:00.100,Northgate,Transformer T4 differential trip,OPERATED\n\
         2024-03-05 10:00:00.100,Northgate,Transformer T5 differential trip,OPERATED\n\
         2024-03-05 10:00:00.400,Northgate,Transformer T5 CB395 breaker failure trip,OPERATED\n\
         2024-03-05 10:00:00.450,Northgate,Bus coupler CB300,OPEN\n",
    );
    let is_barred = |name: &str| {
        for question in ["Can I re-energise @", "is it safe to close @?", "restore @", "frobnicate @ now", "state of @"]
        {
            says(&site, &question.replace('@', name), &format!("{name} again until the cause is known"));
        }
        says(&site, &format!("{name}可以送电吗"), "未查明原因前，不得对");
    };
    ["T3", "T4", "T5"].into_iter().for_each(is_barred);
    for event in site.json(&["events", "--faults"]).iter().take(2) {
        assert!(site.run(&["case", event["id"].as_str().unwrap()]).contains("again until the cause is known"));
    }
    site.run(&["import", "grid", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/questions/grid-en.csv")]);
    ["T3", "T4", "T5"].into_iter().for_each(is_barred);
    says(&site, "please close CB391", "T3 again until");
    // With no such trip in the log, or no such name, the rule is still given.
    for question in ["Can I re-energise T7", "Can I re-energise T9", "can I try a trial close after a gas trip?"] {
        says(&site, question, "do not try a transformer or reactor again");
    }
    site.write("later.log", "2024-03-09 08:00:00.150,Northgate,Transformer T3 CB391,CLOSED\n");
    site.run(&["import", "alarms", "later.log"]);
    assert!(!site.run(&["ask", "state of T3"]).contains("again"));
}

#[test]
fn a_trial_close_is_told_of_earths_tags_and_old_states() {
    let site = imported(
        "2024-03-05 08:00:00.100 城东变 10kV滨河线124过流Ⅰ段保护 动作\n\
         2024-03-05 08:00:00.150 城东变 10kV滨河线124开关 分闸\n\
         2024-03-05 09:00:00.000 城东变 607接地刀闸 合闸\n\
         2024-03-05 10:00:00.000 城东变 10kV学府线125开关 分闸(检修)\n",
    );
    says(&site, "滨河线能试送吗", "是否接地");
    says(&site, "学府线能试送吗", "已挂牌或检修");
    site.run(&["import", "grid", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/grid.csv")]);
    for question in ["滨河线能试送吗", "可以合上124开关吗", "能合联络190开关吗"] {
        says(&site, question, "607接地刀闸已接地");
        says(&site, question, "跳闸后尚未恢复");
    }
    says(&site, "滨河线能试送吗", "自 2024-03-05 08:00:00");
}

/// 学府大学 is off behind 102, and the bus section 100 could restore it.
fn after(earlier: &str) -> Site {
    let site = imported(&format!(
        "{earlier}\n2024-03-05 09:00:00.100 城东变 #2主变差动保护出口 动作\n\
         2024-03-05 09:00:00.150 城东变 #2主变502开关 分闸\n2024-03-05 09:00:00.150 城东变 #2主变102开关 分闸\n"
    ));
    site.run(&["import", "grid", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/grid.csv")]);
    site
}

#[test]
fn a_tie_is_refused_for_what_only_the_alarms_or_the_orders_show() {
    let is_offered = |site: &Site| site.json(&["ask", "学府大学怎么恢复供电"])[0]["rows"][0]["name"] == "100开关";
    for (alarm, why) in [
        ("1257接地刀闸 合闸", "已接地"),
        ("学府线接地刀闸 合闸", "已接地"),
        ("9997接地刀闸 合闸", "没有它的位置"),
        ("100开关SF6压力低闭锁 动作", "闭锁告警尚未复归"),
        ("10kVⅠ段母线单相接地 动作", "接地告警尚未复归"),
    ] {
        let line = format!("2024-03-05 08:00:00.000 城东变 {alarm}");
        let site = after(&line);
        assert!(!is_offered(&site), "{alarm}");
        says(&site, "学府大学怎么恢复供电", why);
        site.write("later.log", line.replace("08:00:", "08:30:").replace("合闸", "分闸").replace("动作", "复归"));
        site.run(&["import", "alarms", "later.log"]);
        assert!(is_offered(&site), "{alarm}");
    }
    let site = after("2024-03-05 08:00:00.000 城东变 1247接地刀闸 合闸");
    assert!(is_offered(&site), "that earth is on another bay");
    says(&site, "城东变#2主变故障后怎么转供", "合上城东变 100开关");
    site.write("orders.txt", "2024年3月5日8时00分，城东变100开关由热备用转检修");
    site.run(&["import", "text", "orders.txt"]);
    assert!(!is_offered(&site));
}

#[test]
fn two_outages_count_together_and_a_small_generator_holds_nothing_up() {
    let site = Site::new();
    let grid = "station,name,kind,kv,nodes,load_mw,rating_mw,state\n\
        Ashby,Infeed,source,33,a,,,\n,Northline,line,33,a|b,,60,\n,Southline,line,33,a|c,,10,\n\
        Brook,CB1,breaker,33,b|d,,,\nBrook,CB2,breaker,33,c|d,,,\nBrook,NOP7,breaker,33,a|d,,,open\n\
        Brook,Quarry,load,33,d,12,,\nBrook,Turbine,generator,33,d,,4,\n";
    site.write("grid.csv", grid);
    site.run(&["import", "grid", "grid.csv"]);
    says(&site, "What is lost if Southline fails while Northline is out?", "1 load(s) off supply: 12 MW (Quarry)");
    says(&site, "Northline检修时Southline故障会怎样", "失电负荷 1 个");
    says(&site, "What is lost if Northline opens?", "Southline would be overloaded by 2 MW");
    site.write("a.log", "2024-03-05 08:00:00.000,Brook,NOP7,CLOSED\n");
    site.run(&["import", "alarms", "a.log"]);
    says(&site, "Is NOP7 closed?", "closed (since");
}
