//! `loom completions`.

use super::*;

/// What bash offers for the last of these words.
fn offered(words: &str) -> Vec<String> {
    let script = format!(
        r#"eval "$(loom completions bash)"
        COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _loom loom "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
        echo "${{COMPREPLY[@]}}""#
    );
    let run = Run::of(program("bash", &Root::bare().path).args(["-c", &script])).ok();
    run.stdout.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_flags_and_values() {
    assert_eq!(offered("loom bas"), ["baselines"]);
    assert_eq!(offered("loom token rev"), ["revoke"]);
    assert_eq!(offered("loom query --in"), ["--in-force"]);
    assert_eq!(offered("loom validate --format g"), ["github"]);
    assert_eq!(offered("loom send --mode d"), ["direction-change"]);
}

#[test]
fn each_shell_has_a_script_and_any_other_is_refused() {
    let folder = Root::bare();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = printed(&["completions", shell]);
        assert!(script.contains("in-force"), "{shell}");
        assert_eq!(
            column(&folder.json(&["completions", shell]), "script")[0].trim(),
            script.trim()
        );
    }
    assert_eq!(folder.loom(&["completions", "csh"]).code, 2);
}

#[test]
#[ignore = "needs zsh and fish"]
fn zsh_and_fish_read_their_scripts() {
    let folder = Root::bare();
    for shell in ["zsh", "fish"] {
        folder.write("script", printed(&["completions", shell]));
        Run::of(program(shell, &folder.path).env("HOME", &folder.path).args(["-n", "script"])).ok();
    }
}
