package knowledge

// Models implements agents.Confined. It names the embedding models that a search gives its query to.
func (l Library) Models() (names []string) {
	for _, x := range l.sets {
		if x.options.Embedder != nil {
			names = append(names, x.options.Embedder.Name())
		}
	}
	return names
}

// Topics says what the files are about: their headings, and the titles and column names of their tables.
func (l Library) Topics() (topics []string) {
	for _, x := range l.sets {
		s := x.current.Load()
		if s == nil {
			continue
		}
		for _, t := range s.tables {
			topics = append(topics, t.sheet, t.title)
			for _, c := range t.columns {
				topics = append(topics, c.name)
			}
		}
		for i, p := range s.passages {
			if i == 0 || p.Title != s.passages[i-1].Title {
				topics = append(topics, p.Title)
			}
		}
	}
	return topics
}
