// Command release builds the archives of a release, with cgo off, for Linux,
// macOS and Windows on amd64 and arm64. Run it in the repository's root:
//
//	go run ./tools/release v1.0.0 dist
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// shipped goes into every archive beside the command.
var shipped = []string{"README.md", "LICENSE", "docs/*.md", "docs/images/*", "examples/*/*.csv", "examples/data/README.md"}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: go run ./tools/release VERSION FOLDER")
	}
	if err := release(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func release(version, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			name, archive, err := build(version, system, processor)
			if err == nil {
				err = os.WriteFile(filepath.Join(folder, name), archive, 0o644)
			}
			if err != nil {
				return fmt.Errorf("%s on %s: %w", system, processor, err)
			}
			fmt.Fprintf(io.MultiWriter(&checksums, os.Stdout), "%x  %s\n", sha256.Sum256(archive), name)
		}
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), checksums.Bytes(), 0o644)
}

// build returns an archive of one folder, named as the archive is.
func build(version, system, processor string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "ockham-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	name = fmt.Sprintf("ockham-%s-%s-%s", version, system, processor)
	folder := filepath.Join(stage, name)
	if err := copyShipped(folder); err != nil {
		return "", nil, err
	}
	if err := copyLicences(filepath.Join(folder, "licences"), system, processor); err != nil {
		return "", nil, err
	}
	compile := goFor(system, processor, "build", "-trimpath", "-o", folder,
		"-ldflags", "-s -w -X github.com/ockham-gp/ockham/internal/app/cli.released="+version, "./cmd/ockham")
	if err := compile.Run(); err != nil {
		return "", nil, err
	}
	extension, archive, err := pack(os.DirFS(stage), system == "windows")
	return name + extension, archive, err
}

// goFor prepares the go command with a release's settings.
func goFor(system, processor string, args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor), os.Stderr
	return command
}

func copyShipped(folder string) error {
	for _, pattern := range shipped {
		paths, err := filepath.Glob(pattern)
		if err != nil || paths == nil {
			return fmt.Errorf("nothing matches %s; run this in the repository's root", pattern)
		}
		for _, path := range paths {
			if err := copyFile(filepath.Join(folder, path), path); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyFile(target, source string) error {
	content, err := os.ReadFile(source)
	return cmp.Or(err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o644))
}

func pack(files fs.FS, asZip bool) (extension string, archive []byte, err error) {
	var packed bytes.Buffer
	if asZip {
		w := zip.NewWriter(&packed)
		err = cmp.Or(w.AddFS(files), w.Close())
		return ".zip", packed.Bytes(), err
	}
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	err = cmp.Or(w.AddFS(files), w.Close(), compressed.Close())
	return ".tar.gz", packed.Bytes(), err
}
