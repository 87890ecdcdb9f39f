package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/base/atomicfile"
)

// modelOutput is the flag with which each command that can saves a model.
var modelOutput = map[string]string{"fit": "output", "compare": "output", "update": "output", "forecast": "save"}

// checkOutputs runs before every command. It fails before a long fit, not after
// it, if an output cannot be written or would destroy an input or another output.
func (a *app) checkOutputs(command *cobra.Command, args []string) error {
	files := strings.Count(command.Use, "MODEL") + strings.Count(command.Use, "DATA") // any other arguments follow them
	inputs := slices.Concat(args[:min(files, len(args))], []string{flagValue(command, "loss"), flagValue(command, "events")})
	for _, input := range inputs {
		if isOpenAs(input, a.Stdout) || input == "-" && os.SameFile(fileBehind(a.stdin), fileBehind(a.Stdout)) {
			return cmdline.Usagef("standard output goes to the input %s; send it elsewhere", input)
		}
	}
	flags := []string{"output", "save", "plot"}
	for i, flag := range flags {
		path, isModel := flagValue(command, flag), flag == modelOutput[command.Name()]
		overwrites := func(input string) bool { return overlaps(path, input) || input == "-" && isOpenAs(path, a.stdin) }
		shared := slices.IndexFunc(flags[:i], func(other string) bool { return overlaps(path, flagValue(command, other)) })
		protected := inputs
		if isModel && command.Name() == "update" {
			protected = inputs[1:]
		}
		switch {
		case path == "":
			continue
		case flag == "plot" && checkPicture(path) != nil:
			return checkPicture(path)
		case (isModel || flag == "plot") && (path == "-" || isOpenAs(path, a.Stdout)):
			return cmdline.Usagef("--%s cannot share standard output with the results; give it a file of its own", flag)
		case path == "-":
			continue
		case shared >= 0:
			return cmdline.Usagef("--%s and --%s both name %s; give each its own file", flag, flags[shared], path)
		case slices.ContainsFunc(protected, overwrites):
			return cmdline.Usagef("the output %s would overwrite an input; give it another name", path)
		case !isModel && strings.EqualFold(filepath.Ext(path), ".ockham"):
			return cmdline.Usagef("%s is named like a model, and this output is not one; give it another name, or use --save for a forecast's model", path)
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
	}
	return nil
}

// flagValue is empty if the command has no such flag.
func flagValue(command *cobra.Command, name string) string {
	if flag := command.Flags().Lookup(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// shareable files, such as a terminal or /dev/null, lose nothing by being named twice.
const shareable = fs.ModeDevice | fs.ModeSocket

// overlaps reports whether writing to path would spoil the other file.
func overlaps(path, other string) bool {
	info, err := os.Stat(path)
	return other != "" && other != "-" && (err != nil || info.Mode()&shareable == 0) && atomicfile.Same(path, other)
}

// isOpenAs reports whether path is the file or pipe behind a standard stream.
func isOpenAs(path string, stream any) bool {
	info, _ := os.Stat(path)
	return os.SameFile(info, fileBehind(stream))
}

// fileBehind is nil, and so like no other, if the stream is shareable, closed or no file.
func fileBehind(stream any) fs.FileInfo {
	if file, ok := stream.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&shareable == 0 {
			return info
		}
	}
	return nil
}
