package gotrace

import "fermata/model"

func (s *snapshot) rules() []model.Rule { return nil }
