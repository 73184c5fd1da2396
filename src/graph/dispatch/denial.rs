//! What a passage names only to deny or to suspect: 未发现树障, 排除雷击, 重瓦斯未动作, 疑似鸟害.

use std::sync::LazyLock;

use regex::Regex;

use crate::extract::Entity;

/// In characters: how far a denial is looked for either side of an entity.
const REACH: usize = 40;

struct Cues {
    /// Ends just before what it denies.
    close: Regex,
    /// Denies every cause and phenomenon from there on in its clause, until a turn.
    wide: Regex,
    turn: Regex,
    /// Starts just after what it denies.
    after: Regex,
    /// In the clause of a cause that is not established.
    doubt: Regex,
    /// The words that say that something tripped or is an outage, whether or not they were tagged.
    words: Regex,
}

static CUES: LazyLock<Cues> = LazyLock::new(|| {
    let pattern = |source| Regex::new(source).expect("the pattern is fixed");
    Cues {
        close: pattern("(?:[无非未不]|没有?)(?:[能再予转改为是因由]|明显|任何|发生|出现|造成|引起)*$"),
        wide: pattern(
            "(?:不|不能|未|未能|无法|难以)?排除|(?:未|没有?)(?:发现|见|查到|查出|找到)|并非|不是|不属于?|不存在",
        ),
        turn: pattern("[但而系后仅只]|实为|应为|原因|查明|确[认定]|判[断定]|发现"),
        after: pattern(
            "^(?:[均都也并]?(?:未|没有?)(?:动作|出口|启动|发生|发现|出现)$|不存在|不成立\
             |的?(?:可能性?|原因|因素)?(?:已|基本)?(?:可以?|被)排除|的?(?:可能性?|原因|因素)(?:已|基本)*(?:排除|不大|[较很极]?小))",
        ),
        doubt: pattern("疑|可能|估计|推测|初步|初判|或为|(?:不|不能|未|未能|无法|难以)排除|待(?:进一步)?(?:核|确|查)"),
        words: pattern("(?:[无未不]|没有?)(?:发生|出现|造成|引起|[需用会])?(?:跳闸|跳开|掉闸|拒动|停电)"),
    }
});

/// The text with what it denies blanked out, and the entities that are left. A suspected cause says that it is.
pub fn affirmed(text: &[char], entities: &[Entity]) -> (String, Vec<Entity>) {
    let mut denied: Vec<bool> = entities.iter().map(|entity| is_denied(text, entity)).collect();
    // One denial covers a list: 无雷击、树障 and 差动、重瓦斯未动作.
    let is_listed = |at: usize| {
        let (first, second) = (&entities[at - 1], &entities[at]);
        let is_trouble = |entity: &Entity| matches!(entity.kind.as_str(), "cause" | "phenomenon");
        (first.kind == second.kind || is_trouble(first) && is_trouble(second))
            && matches!(text[first.end..second.start], ['、' | '及' | '或' | '和' | '与' | '/'])
    };
    let is_denied_after = |at: usize| CUES.after.is_match(&clause_after(text, &entities[at]));
    // 未由运行转检修 denies both states.
    let is_next_state = |at: usize| {
        entities[at - 1..=at].iter().all(|entity| entity.kind == "state")
            && entities[at].start <= entities[at - 1].end + 2
    };
    for at in 1..entities.len() {
        denied[at] |= denied[at - 1] && !is_denied_after(at - 1) && (is_listed(at) || is_next_state(at));
    }
    let mut from_behind = false;
    for at in (1..entities.len()).rev() {
        from_behind = denied[at] && (from_behind || is_denied_after(at)) && is_listed(at);
        denied[at - 1] |= from_behind;
    }
    let mut left = text.to_vec();
    let (gone, kept): (Vec<_>, Vec<_>) = entities.iter().zip(denied).partition(|(_, denied)| *denied);
    gone.into_iter().for_each(|(entity, _)| left[entity.start..entity.end].fill(' '));
    let left = CUES.words.replace_all(&String::from_iter(left), " ").into_owned();
    (left, kept.into_iter().map(|(entity, _)| with_doubt(text, entity)).collect())
}

fn is_in_clause(c: &&char) -> bool {
    !c.is_whitespace() && !"，,；;。：:（）()".contains(**c)
}

fn with_doubt(text: &[char], entity: &Entity) -> Entity {
    let is_suspected = entity.kind == "cause"
        && !CUES.doubt.is_match(&entity.text)
        && [clause_before(text, entity), clause_after(text, entity)].iter().any(|words| CUES.doubt.is_match(words));
    Entity { text: format!("{}{}", if is_suspected { "疑似" } else { "" }, entity.text), ..entity.clone() }
}

fn clause_before(text: &[char], entity: &Entity) -> String {
    let length = text[..entity.start].iter().rev().take(REACH).take_while(is_in_clause).count();
    String::from_iter(&text[entity.start - length..entity.start])
}

fn clause_after(text: &[char], entity: &Entity) -> String {
    text[entity.end..].iter().take(REACH).take_while(is_in_clause).collect()
}

fn is_denied(text: &[char], entity: &Entity) -> bool {
    let is_trouble = matches!(entity.kind.as_str(), "cause" | "phenomenon");
    // That there was no reclose is itself what happened.
    if !(is_trouble || matches!(entity.kind.as_str(), "protection" | "state" | "operation"))
        || entity.text.contains("重合")
    {
        return false;
    }
    let (before, after) = (clause_before(text, entity), clause_after(text, entity));
    let rules_out = |cue: regex::Match| match cue.as_str() {
        // 排除树障后试送 clears what was there.
        "排除" => !after.contains(['送', '复']),
        other => !other.ends_with("排除"),
    };
    let wide = CUES.wide.find_iter(&before).last().filter(|cue| !CUES.turn.is_match(&before[cue.end()..]));
    let is_tagged_with_its_cue = CUES.wide.find(&entity.text).is_some_and(|cue| cue.start() == 0 && rules_out(cue))
        || CUES.words.find(&entity.text).is_some_and(|words| words.len() == entity.text.len());
    CUES.close.is_match(&before)
        || CUES.after.is_match(&after)
        || is_trouble && (wide.is_some_and(rules_out) || is_tagged_with_its_cue)
}
