package configs

import (
	"errors"
	"io/fs"
	"os"
)

// Knowledge is a set of files and folders.
type Knowledge struct {
	Paths []string `yaml:"paths" required:"list at least one file or folder"`
	// EmbeddingModel, if set, adds search by meaning to search by words.
	EmbeddingModel ModelRef `yaml:"embedding_model" format:"model"`
	Project        string   `yaml:"project" format:"project"`
}

// checkKnowledge also makes the paths absolute.
func (l *loader) checkKnowledge(c *Config) {
	for _, n := range l.root.child("knowledge").children {
		l.enter(n)
		l.checkPaths(n.child("paths"), c.Knowledge[n.key].Paths)
		l.checkRemoteModel(c, n.child("embedding_model"), c.Knowledge[n.key].EmbeddingModel)
	}
	for _, knowledge := range c.Knowledge {
		for i, path := range knowledge.Paths {
			knowledge.Paths[i] = l.absolute(path)
		}
	}
}

func (l *loader) checkPaths(n *node, paths []string) {
	for i, item := range n.children {
		_, err := os.Stat(l.absolute(paths[i]))
		if errors.Is(err, fs.ErrNotExist) {
			l.reject(item, "this file or folder does not exist", "create it, or correct the path, which starts from "+l.dir)
		} else if err != nil {
			l.reject(item, "this path cannot be read: "+errors.Unwrap(err).Error(), "correct it, or its permissions")
		}
	}
}
