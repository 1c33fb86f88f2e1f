-- Healthy: connections ramp up to about a thousand, and from then on end as fast as they come.
import Work

main :: IO ()
main = forM_ [1 .. 500 :: Int] $ \n -> do
  forM_ [1 .. 10] $ \i -> forkIO (label ("conn-" ++ show (n * 10 + i)) >> sleep 500 >> crunch 1)
  sleep 4
