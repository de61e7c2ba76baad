use loom_format::inference::Inference;

use super::*;

/// Models that give one answer, whatever they are asked.
struct Fixed {
    distance: f32,
    entails: bool,
}

impl Models for Fixed {
    fn embed(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        Err(Failure::Unavailable("only distances are asked for".into()))
    }

    fn infer(&self, pairs: &[(&str, &str)]) -> Result<Vec<Inference>, Failure> {
        let entailment = f32::from(self.entails);
        Ok(vec![
            Inference { entailment, neutral: 0.0, contradiction: 1.0 - entailment };
            pairs.len()
        ])
    }
}

impl GuardModels for Fixed {
    fn check(&self) -> Result<(), Failure> {
        Ok(())
    }

    fn distances(&self, _: &str, others: &[&str]) -> Result<Vec<f32>, Failure> {
        Ok(vec![self.distance; others.len()])
    }
}

fn list(tools: &str) -> Vec<String> {
    tools.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn each_branch_has_its_route() {
    use Branch as B;
    use Route as R;
    // Same meaning?, distance, the new tools in place of `a b c d`, stakes, revises.
    let table = [
        (true, 0.9, "a b c d", false, false, B::Default, R::Test),
        (true, 0.9, "a b c d", false, true, B::Default, R::Decide),
        (true, 0.0, "D C B A", true, true, B::Default, R::Hold),
        (true, 0.0, "a b c", false, true, B::Default, R::Decide),
        (true, 0.0, "a", false, true, B::ToolsOnly, R::Decide),
        (true, 0.0, "a b c d e", false, true, B::ToolsOnly, R::Hold),
        (true, 0.9, "x", false, false, B::ToolsOnly, R::Hold),
        (false, 0.0, "a b c d", false, false, B::Meaning, R::Test),
        (false, 0.9, "a b c d", false, true, B::Meaning, R::Decide),
        (false, 0.0, "a b c d", true, true, B::Meaning, R::Hold),
        (false, 0.9, "a b c", false, true, B::MeaningAndTools, R::Hold),
        (false, 0.9, "x", false, true, B::FailSafe, R::FailSafe),
    ];
    for (entails, distance, tools, has_stakes, revises, branch, route) in table {
        let (old_tools, new_tools) = (list("a b c d"), list(tools));
        let old = Earlier {
            sentence: "Builds are cached.",
            tools: &old_tools,
            stakes: has_stakes.then_some("it is critical"),
            ..Earlier::default()
        };
        let sentence = "We keep a cache of builds.";
        let revises = revises.then_some("Too slow.");
        let new = Later { sentence, tools: &new_tools, revises, ..Later::default() };
        let models = Fixed { distance, entails };
        let found = measure(&Settings::default(), Some(&models), &old, &new).unwrap();
        assert_eq!((found.branch, found.route), (branch, route), "{entails} {distance} {tools}");
        assert!(measure(&Settings::default(), None, &old, &new).unwrap().route <= found.route);
    }
}

#[test]
fn without_models_other_words_need_a_reason_and_a_new_tool_is_held() {
    let old = Earlier { sentence: "Always retry.", ..Earlier::default() };
    let route = |tools: &str| {
        let new = Later { sentence: "Never wait at all.", tools: &list(tools), ..Later::default() };
        let found = measure(&Settings::default(), None, &old, &new).unwrap();
        assert_eq!((found.meaning_changed, found.delta_embed), (None, None));
        (found.branch, found.route)
    };
    assert_eq!(route(""), (Branch::Default, Route::Test));
    assert_eq!(route("shell"), (Branch::ToolsOnly, Route::Hold));
}

#[test]
fn the_deltas_are_what_their_names_say() {
    let edit = |old, new| deltas::edit(&deltas::tokens(old), &deltas::tokens(new));
    assert_eq!(edit("Retry three times.", "retry three times"), 0.0);
    assert_eq!(edit("Wait 1.5 s, then retry.", "Wait 2.5 s, then retry."), 0.2);
    assert_eq!(edit("重试三次", "重试五次"), 0.25);
    assert_eq!(edit("", ""), 0.0);
    assert_eq!(deltas::tools(&list("a b c"), &list("b C d")).delta, 0.5);
    let (mut one, mut other) = ([0.0; 11], [0.0; 11]);
    (one[2], one[10], other[2], other[10]) = (0.6, 0.8, 0.8, 0.6);
    assert!((deltas::cosine(&one, &other) - 0.04).abs() < 1e-6);
}
