// `aicsim completion`: prints a completion script for bash, made from the commands' tables of options.
#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "io/log.h"
#include "product/catalog.h"
#include "product/figures.h"

namespace aicsim::cli {
namespace {

// Where the script offers no choice, bash completes a file's name.
constexpr std::string_view kCompletionScript =
    R"sh(# Bash completion for aicsim, as `aicsim completion` prints it.
_aicsim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} options='' choices='' done=''
  local products='{products}'
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *' -- '* ]] && return
  if [[ $word == = ]]; then
    word=''
  elif [[ $before == = ]]; then
    before=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  case ${{COMP_WORDS[1]}} in
{commands}  esac
  case $before in
{values}  esac
  if ((COMP_CWORD == 1)); then
    choices='{names} --help --version'
  elif [[ $word == -* ]]; then
    choices="$options --help --version"
  elif [[ $word == *,* ]]; then
    done=${{word%,*}},
  fi
  mapfile -t COMPREPLY < <(compgen -P "$done" -W "$choices" -- "${{word#"$done"}}")
  [[ ${{COMPREPLY[0]-}} != *= ]] || compopt -o nospace 2>/dev/null
}}
complete -o default -o bashdefault -F _aicsim aicsim
)sh";

// Returns the words that may follow an option or a command. A `value` such as "on|off" lists them itself.
std::string choices_of(std::string_view name, std::string_view value) {
  if (name == kProduct.name || name == "products") return "$products";
  if (name == kSet.name) return fmt::format("{}=", fmt::join(figure_keys(), "= "));
  if (name == "--log-level") return fmt::to_string(fmt::join(kLogLevels, " "));
  if (name == "--kernel-kind") return fmt::to_string(fmt::join(kKernelKindNames.names, " "));
  return value.find('|') == std::string_view::npos ? "" : fmt::to_string(fmt::join(split(value, '|'), " "));
}

std::vector<std::string> product_names() {
  std::vector<std::string> names;
  for (const ProductFamily& family : product_families()) {
    names.push_back(family.name);
    names.insert(names.end(), family.socs.begin(), family.socs.end());
  }
  return names;
}

Status completion(const Arguments& /*arguments*/) {
  std::vector<std::string_view> names;
  std::string commands;
  std::map<std::string, std::string> choices_after;
  for (const Command& command : all_commands()) {
    names.push_back(command.name);
    choices_after[std::string(command.name)] = choices_of(command.name, command.operands);
    std::vector<std::string> all;
    for (const Option& option : command.options) {
      const std::vector<std::string> spellings = spellings_of(option);
      all.insert(all.end(), spellings.begin(), spellings.end());
      choices_after[fmt::to_string(fmt::join(spellings, " | "))] = choices_of(option.name, option.value);
    }
    commands += fmt::format("    {}) options='{}' ;;\n", command.name, fmt::join(all, " "));
  }
  std::string values;
  for (const auto& [word, choices] : choices_after) {
    if (!choices.empty()) values += fmt::format("    {}) choices=\"{}\" ;;\n", word, choices);
  }
  print(fmt::format(kCompletionScript, fmt::arg("products", fmt::to_string(fmt::join(product_names(), " "))),
                    fmt::arg("commands", commands), fmt::arg("values", values),
                    fmt::arg("names", fmt::to_string(fmt::join(names, " ")))));
  return Status::Ok;
}

}  // namespace

Command describe_completion() {
  return {.name = "completion",
          .summary = "Print the script that completes commands in bash",
          .most_operands = 0,
          .execute = completion};
}

}  // namespace aicsim::cli
