//! `brief`.

use super::{act, field, propose, rostered};
use crate::support::{DIRECTION, MAINTENANCE, Root, name, terms};

#[test]
fn a_brief_has_what_is_owed_then_verdicts_then_what_is_in_force() {
    let root = rostered("AZL,BOW");
    let agree = |topic, sentence, mode| {
        field(&act(&root, "BOW", &["ack", &propose(&root, "BOW", topic, sentence, mode)]), "id")
    };
    agree("a", "Keep logs.", MAINTENANCE);
    root.loom(&["seal", &agree("b", "Use gRPC.", DIRECTION), "--condition", "Until June."]).ok();
    let if_any = || root.loom(&["brief", "--as", "BOW", "--if-any"]).ok();
    assert!(if_any().stdout.contains("Unread:\n- seal "));
    assert_eq!((if_any().stdout, if_any().stderr), (String::new(), String::new()));

    root.loom(&["void", &agree("c", "Rewrite.", DIRECTION), "--reason", "Too dear."]).ok();
    propose(&root, "BOW", "d", "Retry.", MAINTENANCE);
    let text = if_any().stdout;
    let place = |part: &str| text.find(part).unwrap_or_else(|| panic!("no {part} in {text}"));
    let order = ["BOW owes", "Retry.", "verdicts", "Until June.", "In force", "Keep logs."];
    assert!(order.map(place).is_sorted(), "{text}");
    assert!(place("Too dear.") < place("In force") && !text.contains("left out"));
}

#[test]
fn a_brief_of_a_huge_root_is_short_and_counts_what_it_left_out() {
    let root = Root::new();
    for number in 0..300 {
        let sentence = format!("{number} {}", "長い \"文\" ".repeat(number % 60));
        root.agree(number * 4, &format!("t{number}"), &sentence, MAINTENANCE, &[]);
        root.put(name("AZL-MSG", number * 4 + 3, "open"), &[], &terms(&sentence, MAINTENANCE));
    }
    root.loom(&["weave"]).ok();
    let text = root.loom(&["brief", "--as", "BOW"]).ok().stdout;
    let run = root.loom(&["brief", "--as", "BOW", "--json"]).ok();
    assert!(text.chars().count() <= 4000 && run.stdout.chars().count() <= 4000);
    for section in ["owed", "in_force"].map(|key| run.json()[0][key].clone()) {
        let shown = section["entries"].as_array().unwrap().len();
        assert!(shown > 0);
        assert_eq!(section["left_out"], 300 - shown);
        assert!(text.contains(&format!("{} more left out", 300 - shown)), "{text}");
    }
}
