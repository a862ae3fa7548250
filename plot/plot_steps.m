function plot_steps(steps, picture)
  % plot_steps({'MMult4', 'MMult5', 'elsewhere/output_theirs.m'})
  % plot_steps(steps, 'picture')
  %
  % Plots stored results, given by step name or by file, with OpenBLAS, the peak and the caches of the
  % first one's run. With a second argument, also writes picture.png and picture.svg.
  results = cellfun(@(step) read_result(result_file(step)), cellstr(steps));
  chart = struct('title', strjoin({results.name}, ', '), 'subtitle', '', 'x_label', 'size p', ...
                 'y_label', 'GFLOPS', 'log_x', false, 'log_y', false);
  chart.verticals = {};
  chart.horizontals = {};
  for i = 1:numel(results)
    label = results(i).name;
    if isfield(results(i).facts, 'timing')
      label = [label merge(strcmp(results(i).facts.timing, 'resident'), ' (resident)', ' (with transfers)')];
    end
    chart.series(i) = struct('label', [label merge(results(i).wrong, ' (WRONG)', '')], ...
                             'style', 2 * results(i).wrong, 'colour', i - 1, 'points', results(i).rows(:, 1:2));
  end
  points = vertcat(chart.series.points);
  chart.limits = [0, 1.02 * max(points(:, 1)), 0, 1.1 * max(points(:, 2))];
  if isfield(results(1).facts, 'format')
    chart = add_context(chart, results(1));
  end
  if nargin > 1
    draw_chart(chart, picture);
  else
    draw_chart(chart);
  end
end

function chart = add_context(chart, result)
  facts = result.facts;
  chart.subtitle = facts.cpu;
  chart.x_label = facts.shape;
  peak = str2double(facts.peak_gflops);
  chart.horizontals = {peak, sprintf('measured peak: %.0f', peak)};
  chart.limits(4) = max(chart.limits(4), 1.1 * peak);
  if isfield(facts, 'reference_gflops')
    reference = sscanf(facts.reference_gflops, '%f', rows(result.rows));
    chart.series(end + 1) = struct('label', 'OpenBLAS', 'style', 3, 'colour', 0, ...
                                   'points', [result.rows(1:numel(reference), 1), reference]);
  end
  if isfield(facts, 'device')
    chart.subtitle = [facts.device merge(strcmp(facts.device_type, 'CPU'), ' (a CPU, not a GPU)', '')];
  else
    sizes = sscanf(facts.outgrows_caches_at, '%f');
    for level = find(sizes' > 0)
      chart.verticals(end + 1, :) = {sizes(level), sprintf('A, B, C outgrow L%d', level)};
    end
  end
end
