name: Study sheet
description: Fresh practice questions, with worked solutions at the end.
