-- Planted: every request leaves a watcher behind that waits for ever.
import Data.IORef
import Work

main :: IO ()
main = do
  gates <- newIORef []
  forM_ [1 .. 4000] $ \n -> request "subscribe" n $ do
    gate <- newEmptyMVar
    modifyIORef gates (gate :)
    _ <- forkIO (label ("watcher-" ++ show n) >> takeMVar gate)
    crunch 2
    when (n `mod` 10 == 0) (sleep 2)
  left <- readIORef gates
  putStrLn ("left behind: " ++ show (length left))
