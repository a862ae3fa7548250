function result = read_result(path)
  % result = read_result(path)
  %
  % Parses a result file, which may be anyone's, and never runs it. The fields are name, rows (size,
  % GFLOPS, error), wrong, and facts: a struct of the texts in the .info file beside it.
  text = read_text(path);
  [folder, stem] = fileparts(path);
  result.name = regexprep(stem, '^output_(?=.)', '');
  quoted = regexp(text, '^\s*version\s*=\s*([''"])(.+)\1', 'tokens', 'once', 'lineanchors', 'dotexceptnewline');
  if ~isempty(quoted)
    result.name = strrep(quoted{2}, '''''', '''');
  end

  start = regexp(text, '^\s*MY_MMult\s*=\s*\[', 'end', 'lineanchors');
  if numel(start) > 1
    error('%s: holds several tables of results. Keep one run in each file.', path);
  end
  table = regexprep(text(min([start, end]) + 1:end), '[%#][^\n]*', '');
  closed = any(table == ']');
  lines = regexp(regexprep(table, '\].*', ''), '[\n;]', 'split');
  result.rows = zeros(0, 3);
  for line = lines(1:end - ~closed)
    [row, count, problem] = sscanf(strrep(line{1}, ',', ' '), '%f');
    if count == 3 && isempty(problem) && isfinite(row(2))
      result.rows(end + 1, :) = row';
    elseif count == 3 && isempty(problem)
      warning('%s: size %d has no usable time, and is left out.', path, row(1));
    elseif ~isempty(strtrim(line{1}))
      closed = false;
      break;
    end
  end
  result.wrong = ~all(abs(result.rows(:, 3)) <= 0.01);
  if isempty(result.rows)
    error('%s: no results.', path);
  elseif ~closed
    warning('%s: the file ends early. Using the %d whole rows before.', path, rows(result.rows));
  end
  if result.wrong
    warning('%s: the error column is far above rounding, so this run''s answers were wrong.', path);
  end

  result.facts = struct();
  info = fullfile(folder, [stem '.info']);
  if exist(info, 'file')
    for pair = regexp(read_text(info), '^(\w+) *= *([^\n]*)', 'tokens', 'lineanchors')
      result.facts.(pair{1}{1}) = pair{1}{end};
    end
  end
end

function text = read_text(path)
  file = fopen(make_absolute_filename(path));
  if file < 0
    error('%s: cannot be read.', path);
  end
  bytes = fread(file, Inf, 'uint8=>uint8')';
  fclose(file);
  utf16 = numel(bytes) > 1 && all(sort(bytes(1:2)) == [254 255]);
  text = native2unicode(bytes, merge(utf16, 'UTF-16', 'UTF-8'));
  text = regexprep(strrep(text, char([239 187 191]), ''), '\r\n?', '\n');
end
